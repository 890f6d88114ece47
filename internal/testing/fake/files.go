package fake

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// Disk is the user's directory.
type Disk struct {
	Config  *config.Config
	Files   tfconfig.Files // ours
	Backups map[string][]byte
	Locked  bool

	evaluated map[*config.Config]generatedValues
}

// generatedValues are what a configuration says of the attributes that can be pinned.
type generatedValues map[addrs.Address]map[addrs.Path]cty.Value

// generated evaluates a configuration once, before a use case gets it: one may plan and evaluate side by side.
func (d *Disk) generated() generatedValues {
	if d.evaluated[d.Config] == nil {
		values := generatedValues{}
		for _, declared := range d.Config.Resources {
			values[declared.Address] = map[addrs.Path]cty.Value{}
			for _, pinnable := range pinnableOf(declared) {
				values[declared.Address][pinnable.Path], _ = d.Config.Static().Value(declared.Address, pinnable.Path)
			}
		}
		d.evaluated = map[*config.Config]generatedValues{d.Config: values}
	}
	return d.evaluated[d.Config]
}

type filesPort struct{ *Run }

func (f filesPort) Configuration(context.Context, config.Options) (*config.Config, error) {
	if err := f.call("Files.Configuration"); err != nil {
		return nil, err
	}
	f.Disk.generated()
	return f.Disk.Config, nil
}

func (f filesPort) Read(names []string) (tfconfig.Files, error) {
	if err := f.call("Files.Read"); err != nil {
		return nil, err
	}
	files := f.Disk.Files.Clone()
	maps.DeleteFunc(files, func(name string, _ []byte) bool { return !slices.Contains(names, name) })
	return files, nil
}

func (f filesPort) List(dir string) ([]string, error) {
	var names []string
	for _, name := range slices.Sorted(maps.Keys(f.Disk.Files)) {
		if path.Dir(name) == path.Clean(dir) {
			names = append(names, path.Base(name))
		}
	}
	return names, f.call("Files.List")
}

func (f filesPort) TryLock() (func(), error) {
	if err := f.call("Files.TryLock"); err != nil {
		return nil, err
	}
	if f.Disk.Locked {
		return nil, port.ErrBusy
	}
	f.Disk.Locked = true
	return func() { f.Disk.Locked = false }, nil
}

func (f filesPort) Write(name string, content []byte) error {
	if err := f.call("Files.Write"); err != nil {
		return err
	}
	f.Disk.Files[name] = content
	if content == nil {
		delete(f.Disk.Files, name)
	}
	return nil
}

func (f filesPort) Export(path string, content []byte, _ fs.FileMode) error {
	return f.Write(path, content)
}

func (f filesPort) BackUp(backup port.Backup) (string, error) {
	if err := f.call("Files.BackUp"); err != nil {
		return "", err
	}
	path := cmp.Or(backup.Path, backup.DefaultName)
	f.Disk.Backups[path] = backup.Content
	return path, nil
}
