package yamledit

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/kops-adopt/kops-adopt/internal/kops/settings"
)

// file is a text by its lines.
type file struct{ lines []string }

// span is whole lines, from a column of the first.
type span struct{ first, end, column int }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func (f *file) startsItsLine(node *yaml.Node) bool {
	return indentOf(f.lines[node.Line-1]) == node.Column-1
}

// entryAt is a key with its value. A list may stand in the column of its key.
func (f *file) entryAt(key *yaml.Node) span { return f.spanFrom(key.Line-1, key.Column-1, true) }

// itemAt is an item of a list, with its dash.
func (f *file) itemAt(item *yaml.Node) span {
	line := item.Line - 1
	for line > 0 && !strings.HasPrefix(strings.TrimSpace(f.lines[line]), "-") {
		line--
	}
	return f.spanFrom(line, indentOf(f.lines[line]), false)
}

// spanFrom leaves out the comments and the empty lines at its end, which belong to what follows.
func (f *file) spanFrom(first, column int, takesDashes bool) span {
	s := span{first, first + 1, column}
	for i := first + 1; i < len(f.lines); i++ {
		text, indent := strings.TrimSpace(f.lines[i]), indentOf(f.lines[i])
		isItem := takesDashes && indent == column && (text == "-" || strings.HasPrefix(text, "- "))
		switch {
		case text != "" && indent > column || isItem:
			s.end = i + 1
		case text != "" && !strings.HasPrefix(text, "#"):
			return s
		}
	}
	return s
}

func indented(text string, column int) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			line = strings.Repeat(" ", column) + line
		}
		lines = append(lines, line)
	}
	return lines
}

func (f *file) replace(s span, text string) {
	lines := indented(text, s.column)
	if len(lines) > 0 {
		lines[0] = f.lines[s.first][:s.column] + lines[0][s.column:] // which may be a dash
	}
	f.lines = slices.Replace(f.lines, s.first, s.end, lines...)
}

func (f *file) insertAfter(s span, text string) {
	f.lines = slices.Insert(f.lines, s.end, indented(text, s.column)...)
}

// valueInLine takes an anchor, a value that ends on its line, and a comment apart.
var valueInLine = regexp.MustCompile(`^(&\S+ +)?("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[\[{].*[\]}]|[^\s"'\[{|>#].*?)(\s+#.*|\s*)$`)

// replaceInLine keeps the comment after a value, its quotes and its braces. It reports false if it needs more lines.
func (f *file) replaceInLine(node *yaml.Node, wants *settings.Tree) bool {
	line := []rune(f.lines[node.Line-1])
	parts := valueInLine.FindStringSubmatch(string(line[min(node.Column-1, len(line)):]))
	var old, value yaml.Node
	if parts == nil || yaml.Unmarshal([]byte(parts[2]), &old) != nil || yaml.Unmarshal([]byte(wants.YAML()), &value) != nil {
		return false
	}
	isWhole := len(old.Content) == 1 && old.Content[0].Value == node.Value && len(old.Content[0].Content) == len(node.Content)
	isBlock := node.Kind != yaml.ScalarNode && node.Style&yaml.FlowStyle == 0
	if !isWhole || isBlock || len(value.Content) != 1 || !wants.IsScalar() && node.Kind == yaml.ScalarNode {
		return false
	}

	if spelt := value.Content[0]; !wants.IsScalar() || spelt.Tag == "!!str" && spelt.Style == 0 {
		spelt.Style = node.Style
	}
	text, err := yaml.Marshal(&value)
	if err != nil || strings.Count(string(text), "\n") > 1 {
		return false
	}
	f.lines[node.Line-1] = string(line[:node.Column-1]) + parts[1] + strings.TrimSpace(string(text)) + parts[3]
	return true
}

// removeDocument takes one separator along, and the comments that are inside the document.
func (f *file) removeDocument(root *yaml.Node) {
	isSeparator := func(i int) bool { return strings.HasPrefix(f.lines[i], "---") }
	first, end := root.Line-1, root.Line
	for first > 0 && !isSeparator(first) {
		first--
	}
	for end < len(f.lines) && !isSeparator(end) {
		end++
	}

	switch {
	case end == len(f.lines):
		for first > 0 && strings.TrimSpace(f.lines[first-1]) == "" {
			first--
		}
		f.lines = append(f.lines[:first], "")
	case isSeparator(first):
		f.lines = slices.Delete(f.lines, first, end)
	default:
		f.lines = slices.Delete(f.lines, first, end+1)
	}
}
