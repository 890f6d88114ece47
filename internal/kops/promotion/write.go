package promotion

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/kops/yamledit"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Mark says where a promotion from one cluster left off. It is a comment in the target's spec, so that it is merged,
// squashed and reverted with what was promoted.
type Mark struct {
	Source    string
	Spec      string // the start of the digest of the source's
	Terraform string // the same for its own Terraform files
}

// MarkLength is how much of a digest a mark has.
const MarkLength = 16

func (m Mark) String() string {
	return "# Promoted by kops-adopt from " + m.Source + " at " + m.Spec + "/" + m.Terraform
}

func markLine(source string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^# Promoted by kops-adopt from ` + regexp.QuoteMeta(source) + ` at (\w+)/(\w+)`)
}

// MarkIn finds that of a source in the file of the target's cluster.
func MarkIn(content []byte, source string) (Mark, bool) {
	found := markLine(source).FindStringSubmatch(string(textfile.Decode(content)))
	if found == nil {
		return Mark{}, false
	}
	return Mark{source, found[1], found[2]}, true
}

// Write returns the files that change, where files are those of the spec before. One with nil content is to be deleted.
func Write(files map[string][]byte, before, after spec.Spec, mark Mark) (map[string][]byte, error) {
	texts := map[string]string{}
	for _, name := range before.Files() {
		text, err := yamledit.Edit(plain(files[name]), func(tree *settings.Tree) *settings.Tree { return wanted(tree, before, after) })
		if err != nil {
			return nil, diag.Errorf(diag.CodeUndecided, "%s cannot be edited for you: %v.", name, err).In(diag.Source{File: name}).
				Fixf("Make the changes that are listed by hand, and promote again.")
		}
		texts[name] = text
	}
	for _, d := range after.Documents {
		if d.File == "" {
			name := fileFor(d, before)
			texts[name] = withDocument(texts[name], d)
		}
	}
	name := before.Cluster().File
	if markLine(mark.Source).MatchString(texts[name]) {
		texts[name] = markLine(mark.Source).ReplaceAllLiteralString(texts[name], mark.String())
	} else {
		texts[name] = mark.String() + "\n" + texts[name]
	}

	changed := map[string][]byte{}
	for name, text := range texts {
		if strings.TrimSpace(text) == "" {
			changed[name] = nil
		} else if text != plain(files[name]) {
			changed[name] = savedLike(files[name], text)
		}
	}
	return changed, nil
}

// wanted keeps the keys that only hold anchors, which are no part of a spec.
func wanted(tree *settings.Tree, before, after spec.Spec) *settings.Tree {
	was, is := before.Find(spec.Document{Tree: tree}), after.Find(spec.Document{Tree: tree})
	switch {
	case was.Tree == nil:
		return tree
	case is.Tree == nil:
		return nil
	}
	for _, key := range words.Union(was.Keys(), is.Keys()) {
		tree = tree.With(key, is.At(key))
	}
	return tree
}

// fileFor puts a new document after the last group. Where each has a file of its own, so does the new one.
func fileFor(d spec.Document, target spec.Spec) string {
	last := target.Cluster()
	for _, group := range target.OfKind(spec.GroupKind) {
		last = group
	}
	own := path.Join(path.Dir(last.File), cmp.Or(d.Name(), strings.ToLower(d.Kind()))+path.Ext(last.File))
	if len(target.Files()) == len(target.Documents) && d.Kind() == spec.GroupKind {
		return own
	}
	return last.File
}

func withDocument(text string, d spec.Document) string {
	switch {
	case strings.TrimSpace(text) == "":
		return d.YAML()
	case strings.Contains(text, "\n\n---\n\n"): // as kOps prints it
		return strings.TrimSuffix(text, "\n") + "\n\n---\n\n" + d.YAML()
	default:
		return strings.TrimSuffix(text, "\n") + "\n---\n" + d.YAML()
	}
}

const byteOrderMark = "\ufeff"

func plain(content []byte) string {
	text := string(textfile.Decode(content))
	if kopsfile.IsAllCRLF(text) {
		return strings.ReplaceAll(text, "\r\n", "\n")
	}
	return text
}

// savedLike gives a text the line ends and the byte order mark of a file.
func savedLike(old []byte, text string) []byte {
	if kopsfile.IsAllCRLF(string(textfile.Decode(old))) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.HasPrefix(string(old), byteOrderMark) {
		text = byteOrderMark + text
	}
	return []byte(text)
}
