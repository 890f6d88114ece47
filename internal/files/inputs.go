package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/kops-adopt/kops-adopt/internal/parallel"
)

// largestStream bounds the memory that a stream which never ends can take.
const largestStream = 64 << 20

// Inputs are the files that a command line names. Some are streams, such as <(git show main:FILE) and /dev/stdin,
// which are empty for their second reader. Inputs reads each stream once, and gives every reader the same content.
// The zero Inputs holds no stream.
type Inputs struct {
	streams map[string]stream
	copies  string // a private directory, once a copy is needed
}

type stream struct {
	file    fs.FileInfo
	content []byte
	err     error // for the reader to word, who knows what the file is for
}

// ReadStreams reads those of the files that are streams. It fails only if ctx ends first.
// If the process that started this one has read them already, inherited is what its CopyAll returned.
func ReadStreams(ctx context.Context, names []string, inherited string) (Inputs, error) {
	reading := parallel.Start(func() (Inputs, error) {
		inputs := Inputs{streams: map[string]stream{}}
		for _, name := range names {
			inputs.add(name, inherited)
		}
		return inputs, nil
	})
	return reading.WaitOrAbandon(ctx)
}

func (in *Inputs) add(name, inherited string) {
	if inherited != "" {
		copied := copyIn(inherited, name)
		if _, err := os.Stat(copied); err == nil {
			in.streams[name] = readStream(copied, nil)
			return
		}
	}
	file, err := os.Stat(name)
	if err != nil || !isStream(name, file) {
		return
	}
	for _, earlier := range in.streams {
		if os.SameFile(earlier.file, file) {
			in.streams[name] = earlier
			return
		}
	}
	in.streams[name] = readStream(name, file)
}

// isStream also holds for a plain file behind a descriptor, which means something else in another process.
func isStream(name string, file fs.FileInfo) bool {
	if !file.Mode().IsRegular() {
		return !file.IsDir()
	}
	stdin, err := os.Stdin.Stat()
	return filepath.Dir(name) == "/dev/fd" || err == nil && os.SameFile(file, stdin)
}

func readStream(path string, file fs.FileInfo) stream {
	content, err := readAtMost(path, largestStream+1)
	if len(content) > largestStream {
		return stream{file: file, err: fmt.Errorf("%s is larger than %d MiB", path, largestStream>>20)}
	}
	return stream{file: file, content: content, err: err}
}

func readAtMost(path string, size int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(size)))
}

// Read returns at most size bytes: of what a stream held, or of what any other file holds now.
func (in *Inputs) Read(name string, size int) ([]byte, error) {
	if held, isHeld := in.streams[name]; isHeld {
		return held.content[:min(size, len(held.content))], held.err
	}
	return readAtMost(name, size)
}

// Path returns where any process can read a file, as often as it likes. For a stream, that is a private copy.
func (in *Inputs) Path(name string) (string, error) {
	held, isHeld := in.streams[name]
	if !isHeld || held.err != nil {
		return name, held.err
	}
	if in.copies == "" {
		dir, err := os.MkdirTemp("", "kops-adopt-inputs-")
		if err != nil {
			return "", err
		}
		in.copies = dir
	}
	path, err := filepath.Abs(copyIn(in.copies, name))
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, held.content, 0o600)
}

// CopyAll copies every stream, and returns the directory of the copies. That is empty if there is no stream.
func (in *Inputs) CopyAll() (string, error) {
	for name := range in.streams {
		if _, err := in.Path(name); err != nil {
			return "", err
		}
	}
	return in.copies, nil
}

// copyIn keeps the extension, by which Terraform tells JSON from HCL.
func copyIn(dir, name string) string {
	return filepath.Join(dir, fmt.Sprintf("%.8x%s", sha256.Sum256([]byte(name)), filepath.Ext(name)))
}

// Close removes the copies.
func (in *Inputs) Close() error { return os.RemoveAll(in.copies) }
