package workspace

import (
	"path"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/staleoutput"
	"github.com/kops-adopt/kops-adopt/internal/port"
)

// WithSpecs adds the YAML files that lie beside the configuration, any of which may be the cluster's spec.
func (s Sources) WithSpecs(evidence gate.Evidence, files port.Files) gate.Evidence {
	unread := func(err error) {
		evidence.Unread = append(evidence.Unread, gate.Unread{Codes: []diag.Code{diag.CodeStaleOutput}, Why: err.Error()})
	}
	for _, dir := range s.Config.OwnModules {
		names, err := files.List(dir)
		if err != nil {
			unread(err)
		}
		for _, name := range names {
			if !slices.Contains([]string{".yaml", ".yml"}, path.Ext(name)) {
				continue
			}
			name = path.Join(dir, name)
			contents, err := files.Read([]string{name})
			if err != nil {
				unread(err)
			}
			evidence.Specs = append(evidence.Specs, staleoutput.SpecFile{Name: name, Content: contents[name]})
		}
	}
	return evidence
}
