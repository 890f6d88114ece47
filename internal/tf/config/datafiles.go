package config

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

// RequireFiles names a missing data/ file, before Terraform spends its time on finding it.
func (c *Config) RequireFiles() error {
	var missing []*diag.Finding
	for _, declared := range c.Resources {
		kind := catalog.Lookup(declared.Address.Type)
		if kind == nil {
			continue
		}
		for _, attribute := range kind.Files {
			_, err := c.static.Value(declared.Address, attribute)
			if finding, ok := errors.AsType[*diag.Finding](err); ok && finding.Code == diag.CodeMissingFile {
				missing = append(missing, finding.At(declared.Address))
			}
		}
	}
	if len(missing) == 0 {
		return nil
	}
	if len(missing) > 1 {
		missing[0].Message += fmt.Sprintf(" In all, %d files are missing.", len(missing))
	}
	return missing[0]
}

// AlteredFiles finds the files under data/ that are no longer as kOps wrote them. Terraform takes them byte for byte.
func (c *Config) AlteredFiles() diag.Findings {
	damaged := map[string][]tfconfig.Declared{}
	for _, declared := range c.Resources {
		kind := catalog.Lookup(declared.Address.Type)
		if kind == nil {
			continue
		}
		for _, argument := range kind.Files {
			if damage := kopsfile.Damage(string(c.dataFileAt(declared.Address, argument)), kind.UploadsFiles); damage != "" {
				damaged[damage] = append(damaged[damage], declared)
			}
		}
	}

	var findings diag.Findings
	for _, damage := range list.Keys(damaged) {
		first := damaged[damage][0]
		findings = append(findings, kopsfile.Altered(damage, len(damaged[damage])).At(first.Address).In(first.Source))
	}
	return findings
}

// dataFileAt returns the content of an argument that is one call of file() or filebase64() on data/, as kOps writes it.
func (c *Config) dataFileAt(address addrs.Address, argument addrs.Path) []byte {
	source, _ := c.static.Expression(address, argument)
	call := readsDataFile.FindStringSubmatch(source)
	if call == nil {
		return nil
	}
	value, _ := c.static.Value(address, argument)
	text, _ := attrs.AsText(value)
	if call[1] == "" {
		return []byte(text)
	}
	content, _ := base64.StdEncoding.DecodeString(text)
	return content
}

var readsDataFile = regexp.MustCompile(`^(?:"\$\{)?file(base64)?\(.*\bdata/`)
