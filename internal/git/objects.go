package git

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os/exec"
)

// batch is a `git cat-file` that answers one request after another, which saves a process for each file.
type batch struct {
	command  *exec.Cmd
	stderr   *bytes.Buffer
	requests io.WriteCloser
	answers  *bufio.Reader
}

func (r *Repository) startBatch(option string) (*batch, error) {
	command, stderr := r.command("cat-file", option)
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, r.explain(err, stderr)
	}
	return &batch{command, stderr, requests, bufio.NewReaderSize(answers, 64<<10)}, nil
}

func (b *batch) close() {
	if b != nil {
		_ = b.requests.Close()
		_ = b.command.Process.Kill()
		_ = b.command.Wait()
	}
}

// request asks a batch, which it starts if need be, for an object. It returns the size from the answer's first line.
func (r *Repository) request(of **batch, option, id string) (size int64, err error) {
	if *of == nil {
		if *of, err = r.startBatch(option); err != nil {
			return 0, err
		}
	}
	b := *of
	_, _ = io.WriteString(b.requests, id+"\n") // if Git has ended, the read fails too
	header, err := b.answers.ReadString('\n')
	if err != nil {
		b.close()
		return 0, r.explain(err, b.stderr)
	}
	var kind string
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
		return 0, lacksObjects()
	}
	return size, nil
}

// size returns that of an object, without reading it.
func (r *Repository) size(id string) (size int64, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if content, isKept := r.recent.Get(id); isKept {
		return int64(len(content)), r.failure
	}
	if r.failure == nil {
		size, r.failure = r.request(&r.sizes, "--batch-check", id)
	}
	return size, r.failure
}

// read returns an object as it is stored. Nobody may change it.
func (r *Repository) read(id string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if content, isKept := r.recent.Get(id); isKept {
		return content, r.failure
	}
	var size int64
	if r.failure == nil {
		size, r.failure = r.request(&r.contents, "--batch", id)
	}
	if r.failure != nil {
		return nil, r.failure
	}
	content := make([]byte, size+1) // a newline follows
	if _, err := io.ReadFull(r.contents.answers, content); err != nil {
		r.contents.close()
		r.failure = r.explain(err, r.contents.stderr)
	}
	if size <= largestKept {
		r.recent.Add(id, content[:size:size])
	}
	return content[:size:size], r.failure
}

// Err returns the first failure to read an object. Every later read fails too.
func (r *Repository) Err() error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.failure
}

// Close ends the processes.
func (r *Repository) Close() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.sizes.close()
	r.contents.close()
}
