package workspace

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"
	"github.com/kops-adopt/kops-adopt/internal/tf/fileplan"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// Loaded is one version of a root module, as it is read with neither Terraform nor AWS.
type Loaded struct {
	port.Version
	Sources    // with no Config if the version has no such directory
	Tree       port.Tree
	LacksData  bool     // it has none of the files under data/ that it reads, as when Git ignores them
	NotChecked []string // each "CHECK: why", of what was left unread
}

// Load reads a directory, on disk or at a revision. If the files are at fault, the Tree comes with the error.
func Load(ctx context.Context, history port.History, version port.Version, arguments []config.Argument) (*Loaded, error) {
	loaded, err := LoadAll(ctx, history, arguments, version)
	return loaded[0], err
}

// LoadAll is Load for several versions side by side.
func LoadAll(
	ctx context.Context, history port.History, arguments []config.Argument, versions ...port.Version,
) ([]*Loaded, error) {
	var all []*Loaded
	for _, version := range versions {
		all = append(all, &Loaded{Version: version})
	}
	for _, one := range all {
		tree, err := history.Open(one.Version)
		if err != nil {
			return all, err
		}
		one.Tree = tree
	}
	for _, one := range all {
		if err := one.takeArguments(history, arguments); err != nil {
			return all, one.blame(err)
		}
	}

	var readings []*parallel.Task[*Loaded]
	for _, one := range all {
		readings = append(readings, parallel.Start(func() (*Loaded, error) { return one, one.blame(one.read(ctx)) }))
	}
	var first error
	for _, reading := range readings {
		_, err := reading.Wait()
		first = cmp.Or(first, err)
	}
	return all, first
}

// takeArguments gives each --var-file the content that it has in this version, since a change may be in one.
func (l *Loaded) takeArguments(history port.History, arguments []config.Argument) (err error) {
	for _, argument := range arguments {
		if argument.File == "" {
			argument.IfDeclared = true
		} else if argument.Content, err = l.varFile(history, argument.File); err != nil {
			return err
		}
		l.options.Arguments = append(l.options.Arguments, argument)
	}
	return nil
}

func (l *Loaded) varFile(history port.History, name string) ([]byte, error) {
	if content, err := l.Tree.Given(name); content != nil || err != nil {
		return content, err
	}
	l.NotChecked = append(l.NotChecked, "changes to "+name+": a side that has no such file took the one on disk")
	content, err := history.ReadGiven(name)
	if err != nil {
		// As a last resort, the name is from the root module.
		if beside, besideErr := history.ReadGiven(path.Join(l.Dir, name)); besideErr == nil {
			return beside, nil
		}
	}
	return content, err
}

func (l *Loaded) read(ctx context.Context) error {
	names, err := l.Tree.List(".")
	if err != nil || len(names) == 0 {
		return err
	}
	hasTF, hasTofu := len(withExtension(names, ".tf")) > 0, len(withExtension(names, ".tofu")) > 0
	l.options.OpenTofu = wasInitialisedByOpenTofu(l.Tree) || hasTofu && !hasTF
	if hasTF && hasTofu {
		reading := map[bool]string{true: "read, as by OpenTofu", false: "left out, as by Terraform"}[l.options.OpenTofu]
		l.NotChecked = append(l.NotChecked, "the other program's view: by the lock file, .tofu files were "+reading)
	}
	if ignored := withExtension(l.Tree.Ignored(), ".tf", ".tofu", ".tfvars"); len(ignored) > 0 {
		l.NotChecked = append(l.NotChecked, "files that Git ignores: "+words.List(ignored, 5))
	}

	sources, err := ReadSources(ctx, l.Tree, l.options)
	if err != nil {
		return err
	}
	l.Sources = sources
	for _, part := range l.Config.Unexpanded {
		l.NotChecked = append(l.NotChecked, part.Prefix+": "+l.whyUnread(part))
	}
	missing := l.Config.RequireFiles()
	if l.LacksData = missing != nil && (l.options.WithoutData || !l.hasData()); l.LacksData {
		missing = nil
	}
	return cmp.Or(l.Config.RequireVariables(), missing, l.Config.Err())
}

func (l *Loaded) hasData() bool {
	return slices.ContainsFunc(l.Config.OwnModules, func(dir string) bool {
		names, err := l.Tree.List(path.Join(dir, spec.DataDir))
		return len(names) > 0 || err != nil
	})
}

// RequireData names a file that is missing under data/.
func (l *Loaded) RequireData() error {
	if !l.LacksData {
		return nil
	}
	return l.blame(l.Config.RequireFiles())
}

// WithoutData reads the version again, as if it had no data/.
func (l *Loaded) WithoutData(ctx context.Context) (*Loaded, error) {
	again := &Loaded{Version: l.Version, Tree: l.Tree}
	again.options = l.options
	again.options.WithoutData = true
	return again, again.blame(again.read(ctx))
}

func (l *Loaded) whyUnread(part tfconfig.Unexpanded) string {
	if strings.Contains(part.Reason, "not installed") {
		return "the module is not in the repository"
	}
	return strings.TrimSuffix(part.Reason, ".")
}

func withExtension(names []string, extensions ...string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !slices.Contains(extensions, path.Ext(strings.TrimSuffix(name, ".json")))
	})
}

// Err returns what has gone wrong since the version was loaded, as its values are evaluated on demand.
func (l *Loaded) Err() error {
	if l.Config == nil {
		return l.Tree.Err()
	}
	return l.blame(l.Config.Err())
}

// blame says which version an error is in, if that has a name. A failure of Git's comes first: the rest follows from it.
func (l *Loaded) blame(err error) error {
	if failure := l.Tree.Err(); failure != nil {
		return failure
	}
	finding, isFinding := errors.AsType[*diag.Finding](err)
	if !isFinding || l.Name == "" {
		return err
	}
	blamed := *finding
	blamed.Message = "In " + l.Name + ": " + finding.Message
	return &blamed
}

// HasCluster reports whether the version declares a kOps cluster.
func (l *Loaded) HasCluster() bool {
	return l.Config != nil && slices.ContainsFunc(l.Config.Resources, func(d tfconfig.Declared) bool { return d.Kops })
}

// AsFiles declares nothing for a version that has no such directory.
func (l *Loaded) AsFiles() fileplan.Files {
	if l.Config == nil {
		return fileplan.Files{Evaluator: func(tfconfig.Resolver) tfconfig.Evaluator { return nil }}
	}
	return l.Sources.AsFiles()
}
