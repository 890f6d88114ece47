package etcd

import (
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Volume is an EBS volume, as the AWS command line names it.
type Volume struct{ Region, ID string }

func (v Volume) command(action, tags string) string {
	return fmt.Sprintf("aws ec2 %s --region %s --resources %s --tags %s", action, words.ShellQuote(v.Region), words.ShellQuote(v.ID), tags)
}

// SetTag returns the command that sets a tag.
func (v Volume) SetTag(key, value string) string {
	tag, _ := json.Marshal([]struct{ Key, Value string }{{key, value}})
	return v.command("create-tags", words.ShellQuote(string(tag)))
}

// SetSecretTag is SetTag for a value that must not be printed, and that the user puts into TAG_VALUE.
func (v Volume) SetSecretTag(key string) string {
	return v.command("create-tags", words.ShellQuote("Key="+key+",Value=")+`"${TAG_VALUE:?}"`)
}

// DeleteTag returns the command that deletes a tag.
func (v Volume) DeleteTag(key string) string {
	tag, _ := json.Marshal([]struct{ Key string }{{key}})
	return v.command("delete-tags", words.ShellQuote(string(tag)))
}

// A zone's name starts with its region's, as eu-west-1a and us-west-2-lax-1a do.
var regionOfZone = regexp.MustCompile(`^[a-z-]+\d+`)

// retagByHand completes a sentence with the commands that make a plan's changes of tags.
func retagByHand(change tfplan.Change, diffs []tfplan.Diff) string {
	const withoutCommands = "make it on the volume yourself first."
	if change.Address.Type != VolumeType || len(diffs) == 0 {
		return withoutCommands
	}
	volume := Volume{regionOfZone.FindString(change.Before.Text("availability_zone")), change.Before.Text("id")}
	how, sets, deletions := "make it yourself first:", "", ""
	for _, diff := range diffs {
		key, isOneTag := diff.Path.TagKey()
		value, _ := attrs.AsText(diff.After)
		switch {
		case !isOneTag || !diff.After.IsKnown():
			return withoutCommands
		case diff.After.IsNull():
			deletions += "\n  " + volume.DeleteTag(key)
		case diff.Sensitive:
			how = "make it yourself first, with the sensitive value in TAG_VALUE:"
			sets += "\n  " + volume.SetSecretTag(key)
		default:
			sets += "\n  " + volume.SetTag(key, value)
		}
	}
	return how + sets + deletions // in this order, so that etcd can always find the volume
}
