package git

import (
	"bytes"
	"encoding/hex"
	"io/fs"
	"time"
)

// entry is one of a directory, as a tree object holds it. It implements fs.FileInfo.
type entry struct {
	name string
	mode fs.FileMode
	id   string
	size int64 // 0 until it is asked for
}

// submodule is the mode of an entry whose files are in another repository.
const submodule = fs.ModeIrregular

// modes has Git's, but for those of plain files.
var modes = map[string]fs.FileMode{"40000": fs.ModeDir, "040000": fs.ModeDir, "120000": fs.ModeSymlink, "160000": submodule}

// parseTree reads a tree object: for each entry a mode, a space, a name, a zero and an ID of idSize bytes.
func parseTree(object []byte, idSize int) map[string]*entry {
	entries := map[string]*entry{}
	for {
		header, rest, _ := bytes.Cut(object, []byte{0})
		if len(rest) < idSize {
			return entries
		}
		mode, name, _ := bytes.Cut(header, []byte(" "))
		entries[string(name)] = &entry{name: string(name), mode: modes[string(mode)], id: hex.EncodeToString(rest[:idSize])}
		object = rest[idSize:]
	}
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size }
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) Sys() any           { return nil }
