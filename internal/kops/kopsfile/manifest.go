package kopsfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// Manifest is a file of Kubernetes objects: an add-on, or a static pod.
type Manifest struct {
	// Objects go by kind and name, which may be shown.
	Objects map[string]*settings.Tree
	Images  []settings.Image
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{1,60}$`)

// ReadManifest reads one.
func ReadManifest(content string) (Manifest, bool) {
	documents, ok := settings.Parse(content)
	manifest := Manifest{Objects: map[string]*settings.Tree{}}
	repeats := map[string]int{}
	for _, object := range documents {
		kind, name := object.At("kind").Text(), object.At("metadata", "name").Text()
		if !kindName.MatchString(kind) {
			return Manifest{}, false
		}
		if name != "" && !settings.IsName(name) {
			name = settings.Withheld
		}
		title := strings.TrimSpace(kind + " " + name)
		if repeats[title]++; repeats[title] > 1 { // in another namespace
			title += fmt.Sprintf(" (%d)", repeats[title])
		}
		manifest.Objects[title] = object
		for _, container := range containersOf(object) {
			if image, isImage := settings.ParseImage(container.At("image").Text()); isImage {
				manifest.Images = append(manifest.Images, image)
			}
		}
	}
	return manifest, ok
}

// IsPrivate reports whether nothing inside an object may be shown, or is worth showing.
func IsPrivate(object *settings.Tree) bool {
	kind := object.At("kind").Text()
	return strings.Contains(kind, "Secret") || strings.HasSuffix(kind, "List") || kind == "CustomResourceDefinition"
}

func containersOf(object *settings.Tree) []*settings.Tree {
	if IsPrivate(object) {
		return nil
	}
	var containers []*settings.Tree
	spec := object.At("spec")
	for _, pod := range []*settings.Tree{spec, spec.At("template", "spec"), spec.At("jobTemplate", "spec", "template", "spec")} {
		containers = slices.Concat(containers, pod.At("containers").Items(), pod.At("initContainers").Items())
	}
	return containers
}

// NodeClassScript returns the boot script that Karpenter's add-on gives the nodes of a group, since kOps 1.36.
func (m Manifest) NodeClassScript(group string) (script string, isThere bool) {
	for _, object := range m.Objects {
		if object.At("kind").Text() == "EC2NodeClass" && object.At("metadata", "name").Text() == group {
			return object.At("spec", "userData").Text(), true
		}
	}
	return "", false
}

// AdmittedRoles returns the IAM roles whose instances kops-controller lets join, from its add-on.
func (m Manifest) AdmittedRoles() (roles []string, isThere bool) {
	provider := document(m.Objects["ConfigMap kops-controller"].At("data", "config.yaml").Text()).At("server", "provider", "aws")
	return provider.At("nodesRoles").Texts(), provider != nil
}

// EtcdManifest is the pod of etcd-manager for one etcd cluster.
type EtcdManifest struct {
	Manifest
	// VolumeTags are those that a volume must have, each KEY or KEY=VALUE.
	VolumeTags  []string
	PeerPorts   []int
	BackupStore string
}

var (
	volumeTagFlag = regexp.MustCompile(`--volume-tag=(\S+)`)
	backupFlag    = regexp.MustCompile(`--backup-store=(\S+)`)
	peerPortFlag  = regexp.MustCompile(`--(?:grpc-port=|peer-urls=\S*:)(\d{1,5})\b`)
)

// ReadEtcdManifest reads one.
func ReadEtcdManifest(content string) (EtcdManifest, bool) {
	manifest, ok := ReadManifest(content)
	var commands []string
	for _, title := range slices.Sorted(maps.Keys(manifest.Objects)) {
		for _, container := range containersOf(manifest.Objects[title]) {
			commands = append(append(commands, container.At("command").Texts()...), container.At("args").Texts()...)
		}
	}
	flags := strings.Join(commands, " ")

	etcd := EtcdManifest{Manifest: manifest}
	for _, found := range volumeTagFlag.FindAllStringSubmatch(flags, 16) {
		etcd.VolumeTags = append(etcd.VolumeTags, found[1])
	}
	for _, found := range peerPortFlag.FindAllStringSubmatch(flags, 16) {
		port, _ := strconv.Atoi(found[1])
		etcd.PeerPorts = append(etcd.PeerPorts, port)
	}
	if found := backupFlag.FindStringSubmatch(flags); found != nil {
		etcd.BackupStore = found[1]
	}
	return etcd, ok && len(etcd.VolumeTags) > 0
}

// Channel is bootstrap-channel.yaml: the add-ons that kOps installs, by the folder of their manifests.
type Channel map[string]ChannelEntry

// ChannelEntry is one add-on of a channel.
type ChannelEntry struct {
	// Hash is that of the manifest. kOps applies an add-on again only if it changes.
	Hash string
	// Rolls says which nodes it then asks kOps to mark for replacement: "all", "control-plane", "worker" or none.
	Rolls string
}

// ReadChannel reads it.
func ReadChannel(content string) (Channel, bool) {
	file := document(content)
	channel := Channel{}
	for _, addon := range file.At("spec", "addons").Items() {
		folder, _, _ := strings.Cut(addon.At("manifest").Text(), "/")
		channel[folder] = ChannelEntry{Hash: addon.At("manifestHash").Text(), Rolls: addon.At("needsRollingUpdate").Text()}
	}
	return channel, file.At("kind").Text() == "Addons"
}

var addonAffixes = regexp.MustCompile(`^networking\.(project)?|\..*`)

// AddonName shortens the folder of an add-on to the name that people know it by.
func AddonName(folder string) string {
	if strings.HasPrefix(folder, "authentication.") {
		return folder
	}
	return strings.Replace(addonAffixes.ReplaceAllString(folder, ""), "certmanager", "cert-manager", 1)
}
