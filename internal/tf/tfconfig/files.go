package tfconfig

import (
	"bytes"
	"maps"
	"slices"
)

// Files maps paths, relative to the root module, to contents. Nil content stands for no file.
type Files map[string][]byte

// Clone returns a copy that can be edited apart. It is never nil.
func (f Files) Clone() Files {
	clone := Files{}
	for name, content := range f {
		clone[name] = bytes.Clone(content)
	}
	return clone
}

// ChangesTo returns what to write, and as nil what to delete, so that these files become the wanted ones.
func (f Files) ChangesTo(wanted Files) Files {
	changes := Files{}
	for name, content := range f {
		if content != nil && wanted[name] == nil {
			changes[name] = nil
		}
	}
	for name, content := range wanted {
		asWritten := bytes.ReplaceAll(f[name], []byte("\r\n"), []byte("\n")) // a checkout may have changed these
		isThere := f[name] != nil && (bytes.Equal(content, asWritten) || bytes.Equal(content, f[name]))
		if content != nil && !isThere {
			changes[name] = content
		}
	}
	return changes
}

// WritesFirst returns the names, sorted, with those that stand for no file last.
func (f Files) WritesFirst() []string {
	var writes, deletions []string
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if f[name] == nil {
			deletions = append(deletions, name)
		} else {
			writes = append(writes, name)
		}
	}
	return append(writes, deletions...)
}
