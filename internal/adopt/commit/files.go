package commit

import (
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// pinFiles are the override files, and what they hold at this moment.
type pinFiles struct {
	files  port.FileWriter
	onDisk tfconfig.Files
}

// change makes the override files the wanted ones.
func (p pinFiles) change(wanted tfconfig.Files) error {
	changes := p.onDisk.ChangesTo(wanted)
	for _, name := range changes.WritesFirst() {
		if err := p.files.Write(name, changes[name]); err != nil {
			return err
		}
		p.onDisk[name] = changes[name]
	}
	return nil
}

func (p pinFiles) writtenSince(before tfconfig.Files) []string {
	changes := before.ChangesTo(p.onDisk)
	return slices.DeleteFunc(changes.WritesFirst(), func(name string) bool { return changes[name] == nil })
}

// RequireOurs refuses to replace a file that kops-adopt did not write.
func RequireOurs(files port.Files, wanted tfconfig.Files) error {
	existing, err := files.Read(wanted.WritesFirst())
	if err != nil {
		return err
	}
	for _, name := range existing.WritesFirst() {
		if !hclgen.IsOurs(existing[name]) {
			return diag.Errorf(diag.CodeForeignFile, "%s would be rewritten, and it lacks the first line that kops-adopt writes.", name).
				Fixf("Rename it.")
		}
	}
	return nil
}

// writeAll writes or deletes each file, and returns the names of those that it wrote.
func (w Writer) writeAll(files tfconfig.Files) (written []string, err error) {
	for _, name := range files.WritesFirst() {
		if err := w.files.Write(name, files[name]); err != nil {
			return written, err
		}
		if files[name] != nil {
			written = append(written, name)
		}
	}
	return written, nil
}
