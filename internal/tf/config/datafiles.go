package config

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
	"github.com/kops-adopt/kops-adopt/internal/words"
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
	var withCRLF, withMark []tfconfig.Declared
	for _, declared := range c.Resources {
		kind := catalog.Lookup(declared.Address.Type)
		if kind == nil {
			continue
		}
		for _, argument := range kind.Files {
			content := c.dataFileAt(declared.Address, argument)
			// kOps's own multipart user data has some CRLF. A checkout converts every line, or none.
			lines := bytes.Count(content, []byte("\n"))
			isAllCRLF := lines > 0 && lines == bytes.Count(content, []byte("\r\n"))
			if kind.UploadsFiles && isAllCRLF {
				withCRLF = append(withCRLF, declared)
			} else if !bytes.Equal(content, textfile.Decode(content)) {
				withMark = append(withMark, declared)
			}
		}
	}

	var findings diag.Findings
	if len(withCRLF) > 0 {
		findings = append(findings, diag.Errorf(diag.CodeAlteredData,
			"Every line of its file under data/ ends in CRLF, as after a checkout on Windows (%s in all). "+
				"An apply would write that into boot scripts and objects.", words.Count(len(withCRLF), "file")).
			At(withCRLF[0].Address).In(withCRLF[0].Source).
			Advising(diag.Advise("Put this line into .gitattributes, and have kOps generate the files again:").Quoting("**/data/** -text")))
	}
	if len(withMark) > 0 {
		findings = append(findings, diag.Errorf(diag.CodeAlteredData,
			"Its file under data/ starts with a byte order mark, as some editors save one (%s in all). "+
				"Terraform would take that for part of the content.", words.Count(len(withMark), "file")).
			At(withMark[0].Address).In(withMark[0].Source).
			Fixf("Have kOps generate the files again, and leave them as it wrote them."))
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
