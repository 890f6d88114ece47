package etcd

import (
	"encoding/json"
	"regexp"

	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

// Volume is an EBS volume, as the AWS command line names it.
type Volume struct{ Region, ID string }

func (v Volume) command(action string, tags shell.Arg) shell.Command {
	tags.Flag = "--tags"
	return shell.Other("aws", "ec2 "+action).Flag("--region", v.Region).Flag("--resources", v.ID).With(tags)
}

// SetTag returns the command that sets a tag.
func (v Volume) SetTag(key, value string) shell.Command {
	tag, _ := json.Marshal([]struct{ Key, Value string }{{key, value}})
	return v.command("create-tags", shell.Arg{Data: string(tag)})
}

// SetSecretTag is SetTag for a value that must not be printed, and that the user puts into TAG_VALUE.
func (v Volume) SetSecretTag(key string) shell.Command {
	return v.command("create-tags", shell.Arg{Data: "Key=" + key + ",Value=", Variable: "TAG_VALUE"})
}

// DeleteTag returns the command that deletes a tag.
func (v Volume) DeleteTag(key string) shell.Command {
	tag, _ := json.Marshal([]struct{ Key string }{{key}})
	return v.command("delete-tags", shell.Arg{Data: string(tag)})
}

// A zone's name starts with its region's, as eu-west-1a and us-west-2-lax-1a do.
var regionOfZone = regexp.MustCompile(`^[a-z-]+\d+`)

// RegionOf returns the region of a zone.
func RegionOf(zone string) string { return regionOfZone.FindString(zone) }

// retagByHand completes a sentence with the commands that make a plan's changes of tags.
func retagByHand(change tfplan.Change, diffs []tfplan.Diff) (how string, commands []shell.Command) {
	const withoutCommands = "make it on the volume yourself first."
	if change.Address.Type != VolumeType || len(diffs) == 0 {
		return withoutCommands, nil
	}
	volume := Volume{RegionOf(change.Before.Text("availability_zone")), change.Before.Text("id")}
	how = "make it yourself first:"
	var sets, deletions []shell.Command
	for _, diff := range diffs {
		key, isOneTag := diff.Path.TagKey()
		value, _ := attrs.AsText(diff.After)
		switch {
		case !isOneTag || !diff.After.IsKnown():
			return withoutCommands, nil
		case diff.After.IsNull():
			deletions = append(deletions, volume.DeleteTag(key))
		case diff.Sensitive:
			how = "make it yourself first, with the sensitive value in TAG_VALUE:"
			sets = append(sets, volume.SetSecretTag(key))
		default:
			sets = append(sets, volume.SetTag(key, value))
		}
	}
	return how, append(sets, deletions...) // in this order, so that etcd can always find the volume
}
