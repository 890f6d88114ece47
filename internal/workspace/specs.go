package workspace

import (
	"cmp"
	"path"
	"slices"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/spec"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/port"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
)

// WithSpecs adds what tells whether each output is still that of the spec beside it. Where generate has left a record,
// that is exact. Elsewhere the gate compares the two as far as it can.
func (s Sources) WithSpecs(evidence gate.Evidence, files port.Files) gate.Evidence {
	for _, dir := range s.Config.OwnModules {
		contents, err := files.Read([]string{path.Join(dir, spec.RecordFile)})
		if record := contents[path.Join(dir, spec.RecordFile)]; record != nil || err != nil {
			evidence.Findings = append(evidence.Findings, diag.Of(cmp.Or(err, requireGenerated(files, dir, record)))...)
			continue
		}
		candidates, err := yamlFiles(files, dir, "", 0)
		if err != nil {
			evidence.Unread = append(evidence.Unread, gate.Unread{Codes: []diag.Code{diag.CodeStaleOutput}, Why: err.Error()})
		}
		for _, file := range candidates {
			evidence.Specs = append(evidence.Specs, spec.File{Name: path.Join(dir, file.Name), Content: file.Content})
		}
	}
	return evidence
}

func requireGenerated(files port.Files, dir string, content []byte) error {
	record, err := spec.ReadRecord(content)
	if err != nil {
		return err
	}
	present, err := ReadSpec(files, dir, record.Files)
	stale := diag.Warnf(diag.CodeStaleOutput, "The spec was edited after its files were generated.").
		Fixf("Generate them again, and commit them with it:").Run(shell.GenerateIn(dir))
	switch {
	case err != nil:
		stale.Message = "The files are not those of the spec. " + diag.AsFinding(err, diag.CodeBadSpec).Message
	case len(present.Documents) == 0:
		stale.Message = "The files were generated from " + words.List(record.Files, 3) + ", which is gone, or which Git ignores."
		stale.Fixf("Keep the spec beside its output, and commit it.")
	case present.Digest() == record.Spec:
		return nil
	}
	stale.Severity = diag.SeverityError // as it is no guess here
	return stale.In(diag.Source{File: path.Join(dir, cmp.Or(present.Cluster().File, spec.RecordFile))})
}

// deepestSpec is how many folders below an output a part of its spec may lie.
const deepestSpec = 2

// ReadSpec gathers the spec of the output in a directory. known are the files that its record names.
func ReadSpec(files port.Files, dir string, known []string) (spec.Spec, error) {
	candidates, err := yamlFiles(files, dir, "", deepestSpec)
	if err != nil {
		return spec.Spec{}, err
	}
	return spec.Read(candidates, known)
}

// yamlFiles names them from dir. It leaves out the folders that are Terraform modules, and so other clusters' or none's.
func yamlFiles(files port.Files, dir, folder string, depth int) ([]spec.File, error) {
	names, err := files.List(path.Join(dir, folder))
	if folder != "" && (err != nil || len(withExtension(names, ".tf", ".tofu")) > 0) {
		return nil, nil //nolint:nilerr // a name without an extension may be a plain file
	}
	var found []spec.File
	for _, name := range names {
		inDir := path.Join(folder, name)
		switch extension := path.Ext(name); {
		case extension == ".yaml" || extension == ".yml":
			contents, readErr := files.Read([]string{path.Join(dir, inDir)})
			found, err = append(found, spec.File{Name: inDir, Content: contents[path.Join(dir, inDir)]}), cmp.Or(err, readErr)
		case depth > 0 && (extension == "" || extension == ".d") && inDir != spec.DataDir:
			below, belowErr := yamlFiles(files, dir, inDir, depth-1)
			found, err = append(found, below...), cmp.Or(err, belowErr)
		}
	}
	return found, err
}

// ReadOutput returns the generated files in a directory, by their paths from there.
func ReadOutput(files port.Files, dir string) (map[string][]byte, error) {
	data, err := files.List(path.Join(dir, spec.DataDir))
	if err != nil {
		return nil, err
	}
	output := map[string][]byte{}
	inData := list.Map(data, func(name string) string { return path.Join(spec.DataDir, name) })
	for _, name := range list.Where(append(inData, spec.KopsFile, spec.RecordFile), spec.IsGenerated) {
		contents, err := files.Read([]string{path.Join(dir, name)})
		if err != nil {
			return nil, err
		}
		if content, exists := contents[path.Join(dir, name)]; exists {
			output[name] = content
		}
	}
	return output, nil
}

// UsesGenerate reports whether Terraform stores the spec of a cluster here.
func (s Sources) UsesGenerate() bool {
	return slices.ContainsFunc(s.Config.Resources, func(d tfconfig.Declared) bool { return path.Base(d.Source.File) == spec.RecordFile })
}
