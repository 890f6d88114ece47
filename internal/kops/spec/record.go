package spec

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/kops/kopsfile"
	"github.com/kops-adopt/kops-adopt/internal/list"
	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/textfile"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclgen"
)

// The files of an output, beside those under DataDir.
const (
	KopsFile   = "kubernetes.tf"
	RecordFile = "kops-adopt_spec.tf"
	DataDir    = "data"
)

const (
	recordFormat = 1
	recordLocal  = "kops_adopt_spec"
)

// Record says what an output was generated from. Any two changes of a spec both change it, and so conflict in Git.
type Record struct {
	Format int
	Kops   string
	Files  []string // that held the spec
	Spec   string   // its digest
	Output string   // the digest of all other files that were written
}

// ErrLaterFormat is for a record that only a later kops-adopt can read.
var ErrLaterFormat = diag.Errorf(diag.CodeBadSpec, "%s was written by a later kops-adopt.", RecordFile).Fixf("Upgrade kops-adopt.")

// ReadRecord reads the content of RecordFile.
func ReadRecord(content []byte) (Record, error) {
	value := recordIn(content)
	if value.IsWhollyKnown() && attrs.IsMap(value) {
		members := attrs.Attributes(value.AsValueMap())
		if format, _ := members.Int("format"); format > recordFormat {
			return Record{}, ErrLaterFormat
		} else if format == recordFormat {
			return Record{format, members.Text("kops"), members.List("files"), members.Text("spec"), members.Text("output")}, nil
		}
	}
	return Record{}, diag.Errorf(diag.CodeBadSpec, "%s has no record that can be read.", RecordFile).
		In(diag.Source{File: RecordFile}).Fixf("Write it again:").Run(shell.Ours("generate"))
}

func recordIn(content []byte) cty.Value {
	file, problems := hclsyntax.ParseConfig(textfile.Decode(content), RecordFile, hcl.InitialPos)
	if problems.HasErrors() {
		return cty.DynamicVal
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if attribute := block.Body.Attributes[recordLocal]; block.Type == "locals" && attribute != nil {
			value, _ := attribute.Expr.Value(nil)
			return value
		}
	}
	return cty.DynamicVal
}

// IsGenerated reports whether a file, by its path in an output, has a name that only kOps or generate gives.
func IsGenerated(name string) bool {
	isData := strings.HasPrefix(name, DataDir+"/aws_") || strings.HasPrefix(name, DataDir+"/kops-adopt_")
	return isData || name == KopsFile || name == RecordFile
}

// OutputDigest stands for the generated files that the Terraform files among them read, but for the record.
func OutputDigest(files map[string][]byte) string {
	hash := sha256.New()
	for _, name := range list.Keys(files) {
		isRead := bytes.Contains(files[KopsFile], []byte("/"+name+`"`)) || bytes.Contains(files[RecordFile], []byte("/"+name+`"`))
		if name == KopsFile || IsGenerated(name) && isRead {
			_, _ = fmt.Fprintf(hash, "%q %x\n", name, sha256.Sum256(bytes.ReplaceAll(files[name], []byte("\r\n"), []byte("\n"))))
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// IsAsWritten reports whether nobody has edited an output since it was generated.
func IsAsWritten(files map[string][]byte) bool {
	record, err := ReadRecord(files[RecordFile])
	if err != nil || record.Output != OutputDigest(files) {
		return false
	}
	rewritten := withRecord(objectsIn(files), record)
	return bytes.Equal(rewritten, bytes.ReplaceAll(files[RecordFile], []byte("\r\n"), []byte("\n")))
}

// objectsIn returns the resources that store the spec files of an output.
func objectsIn(files map[string][]byte) []byte {
	model := completedSpecIn(files[KopsFile])
	if model == nil {
		return nil
	}
	key := strings.Trim(string(model.Body().GetAttribute("key").Expr().BuildTokens(nil).Bytes()), ` "`)

	file := hclwrite.NewEmptyFile()
	for _, name := range list.Keys(files) {
		stored, isStored := strings.CutPrefix(name, storedPrefix)
		if !isStored {
			continue
		}
		// Each gets the bucket, the provider and the encryption that kOps gives its own object.
		body := hclgen.AppendBlock(file.Body(), "resource", model.Labels()[0], resourceName(stored))
		attributes := model.Body().Attributes()
		for _, argument := range list.Keys(attributes) {
			body.SetAttributeRaw(argument, attributes[argument].Expr().BuildTokens(nil))
		}
		body.SetAttributeRaw("content", hclgen.Reference(`file("${path.module}/`+name+`")`))
		body.SetAttributeValue("key", cty.StringVal(path.Join(path.Dir(key), strings.Replace(stored, "_", "/", 1))))
	}
	return file.Bytes()
}

const storedPrefix = DataDir + "/kops-adopt_"

// resourceName is the same for no two files: a name has no underscore of its own.
func resourceName(stored string) string {
	return kopsfile.StoredSpecName + "-" + strings.ReplaceAll(strings.Replace(stored, "_", "-", 1), ".", "_")
}

// completedSpecIn returns kOps's own block for the completed spec, or nil.
func completedSpecIn(kopsFile []byte) *hclwrite.Block {
	text := completedSpec.Find(bytes.ReplaceAll(kopsFile, []byte("\r"), nil))
	file, problems := hclwrite.ParseConfig(text, KopsFile, hcl.InitialPos)
	if problems.HasErrors() || text == nil || file.Body().Blocks()[0].Body().GetAttribute("key") == nil {
		return nil
	}
	return file.Body().Blocks()[0]
}

// completedSpec spares parsing the whole file for one block.
var completedSpec = regexp.MustCompile(`(?ms)^resource "aws_s3_\w*object" "cluster-completed-spec" \{.*?^\}\n`)

func withRecord(objects []byte, record Record) []byte {
	file := hclgen.NewFile(
		"Do not edit it: `kops-adopt generate` writes it again, and resolves a conflict in it.",
		"With these objects, an apply puts the cluster's spec into kOps's state store.")
	hclgen.AppendBlock(file.Body(), "locals").SetAttributeValue(recordLocal, cty.ObjectVal(attrs.Attributes{
		"format": cty.NumberIntVal(int64(record.Format)), "kops": cty.StringVal(record.Kops), "files": attrs.ListOf(record.Files...),
		"spec": cty.StringVal(record.Spec), "output": cty.StringVal(record.Output),
	}))
	file.Body().AppendNewline()
	return hclwrite.Format(append(file.Bytes(), bytes.TrimLeft(objects, "\n")...))
}

// Complete adds to what kOps has written the objects of a store, and the record. It reports false for the output of a
// kOps that leaves none of its store to Terraform.
func Complete(output map[string][]byte, store map[string]string, from Spec) bool {
	for key, content := range store {
		output[storedPrefix+strings.Replace(key, "/", "_", 1)] = []byte(content)
	}
	objects := objectsIn(output)
	output[RecordFile] = objects
	output[RecordFile] = withRecord(objects, Record{recordFormat, KopsVersion(output), from.Files(), from.Digest(), OutputDigest(output)})
	return objects != nil
}

// DataFile returns the file of an output whose name ends in a certain way.
func DataFile(output map[string][]byte, suffix string) string {
	for _, name := range list.Keys(output) {
		if strings.HasSuffix(name, suffix) && bytes.Contains(output[KopsFile], []byte(name)) {
			return string(output[name])
		}
	}
	return ""
}

// KopsVersion is that of the kOps which wrote an output. It is empty if that cannot be told.
func KopsVersion(output map[string][]byte) string {
	version, _ := kopsfile.ReadVersion(DataFile(output, "_kops-version.txt_content"))
	return version
}
