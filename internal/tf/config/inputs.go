package config

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// Argument is a --var, or with File set, a --var-file.
type Argument struct {
	Name, Value, File string
	// Content is the file's, if the caller has read it already.
	Content []byte
	// IfDeclared passes over a --var that the root module does not declare, as another version of it may.
	IfDeclared bool
}

// readVariables gives the root module's variables their values, with Terraform's precedence.
func (c *Config) readVariables(root *module) error {
	var sources []Argument
	for _, pair := range c.options.Environ {
		if assignment, found := strings.CutPrefix(pair, "TF_VAR_"); found {
			if name, value, _ := strings.Cut(assignment, "="); root.blocks[blockKey{"variable", name, ""}] != nil {
				sources = append(sources, Argument{Name: name, Value: value})
			}
		}
	}
	for _, name := range c.automaticVarFiles(root.dir) {
		sources = append(sources, Argument{File: name})
	}
	for _, argument := range c.options.Arguments {
		if argument.IfDeclared && root.blocks[blockKey{"variable", argument.Name, ""}] == nil {
			continue
		}
		if argument.File != "" && argument.Content == nil {
			argument.File = c.locateArgument(argument.File)
			c.Layout.VarFiles = append(c.Layout.VarFiles, argument.File)
		}
		sources = append(sources, argument)
	}

	c.variables = map[string]cty.Value{}
	outsideFiles := map[string]cty.Value{}
	for _, source := range sources {
		if source.File == "" {
			value, err := c.parseVariable(root, source)
			if err != nil {
				return err
			}
			c.variables[source.Name], outsideFiles[source.Name] = value, value
			continue
		}
		values, err := c.readVarFile(source)
		if err != nil {
			return err
		}
		for name, value := range values {
			c.variables[name] = value
			delete(outsideFiles, name)
		}
	}

	if err := c.Err(); err != nil {
		return err
	}
	c.noteSecretVariables(root)

	// terraform-exec will not pass TF_VAR_* on, and a -var would show in the process list.
	c.Layout.Variables = asVarFile(outsideFiles)
	return nil
}

// needVariablesEarly is for a configuration that not even `init` can read without them.
func (c *Config) needVariablesEarly() {
	if c.Layout.EarlyVariables == nil {
		c.Layout.EarlyVariables = asVarFile(c.variables)
	}
}

func asVarFile(values map[string]cty.Value) []byte {
	file := hclwrite.NewEmptyFile()
	for _, name := range slices.Sorted(maps.Keys(values)) {
		file.Body().SetAttributeValue(name, values[name])
	}
	return file.Bytes()
}

// noteSecretVariables does not wait for an expression to use them: Terraform and the provider may print any.
func (c *Config) noteSecretVariables(root *module) {
	for _, variable := range root.ofKind("variable") {
		value, isGiven := c.variables[variable.first]
		if fallback := variable.body.attribute("default"); !isGiven && fallback != nil && isSecret(variable) {
			value, isGiven = c.budget.Constant(fallback)
		}
		if isGiven && isSecret(variable) {
			c.Secrets.AddMarked(value.Mark(attrs.Sensitive))
		}
	}
}

// locateArgument looks for a file from the working directory, and then from the root module.
func (c *Config) locateArgument(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		if _, err := c.disk.Stat(absolute); err == nil {
			return absolute
		}
	}
	return c.abs(name)
}

func (c *Config) automaticVarFiles(dir string) []string {
	entries, _ := c.disk.ReadDir(dir) // it was read a moment ago
	var fixed, auto []string
	for _, entry := range entries {
		switch base := strings.TrimSuffix(entry.Name(), ".json"); {
		case base == "terraform.tfvars":
			fixed = append(fixed, filepath.Join(dir, entry.Name()))
		case strings.HasSuffix(base, ".auto.tfvars"):
			auto = append(auto, filepath.Join(dir, entry.Name()))
		}
	}
	return append(fixed, auto...)
}

func (c *Config) parseVarFile(source Argument) (*file, error) {
	if source.Content != nil {
		return c.parse(source.File, source.Content)
	}
	return c.parseFile(source.File)
}

func (c *Config) readVarFile(source Argument) (map[string]cty.Value, error) {
	parsed, err := c.parseVarFile(source)
	if err != nil {
		return nil, withoutQuotes(err)
	}
	attributes, diags := parsed.Body.JustAttributes()
	values := map[string]cty.Value{}
	for name, attribute := range attributes {
		value, more := c.budget.Evaluate(attribute.Expr, nil)
		values[name], diags = value, append(diags, more...)
	}
	if diags.HasErrors() {
		return nil, withoutQuotes(hclfile.Invalid(diags))
	}
	return values, nil
}

var quotedText = regexp.MustCompile(`"(?:[^"\\]|\\.){4,}"`)

// withoutQuotes is for an error about a file of variables. What HCL quotes of it may be a secret; the line will do.
func withoutQuotes(err error) error {
	finding := diag.AsFinding(err, diag.CodeBadConfig)
	finding.Message = quotedText.ReplaceAllString(finding.Message, "this text")
	return finding
}

// parseVariable takes text literally for a variable of a primitive type or of none, and as HCL otherwise.
func (c *Config) parseVariable(root *module, argument Argument) (cty.Value, error) {
	declared := root.blocks[blockKey{"variable", argument.Name, ""}]
	if declared == nil {
		name := strconv.Quote(argument.Name)
		if strings.Trim(argument.Value, "=") == "" { // a secret in base64, given with no name, ends so
			name = "a variable"
		}
		return cty.NilVal, diag.Errorf(diag.CodeUsage, "--var sets %s, which the root module does not declare.", name).
			Fixf("Correct the name, or leave the flag out.")
	}
	constraint := declared.body.attribute("type")
	if constraint == nil {
		return cty.StringVal(argument.Value), nil
	}
	if slices.Contains([]string{"string", "number", "bool"}, hcl.ExprAsKeyword(constraint)) {
		return cty.StringVal(argument.Value), nil
	}
	if err := hclfile.CheckLimits("The value of variable "+argument.Name, []byte(argument.Value)); err != nil {
		return cty.NilVal, err
	}
	if expr, diags := hclsyntax.ParseExpression([]byte(argument.Value), "", hcl.InitialPos); !diags.HasErrors() {
		if value, isConstant := c.budget.Constant(expr); isConstant {
			return value, nil
		}
	}
	return cty.NilVal, diag.Errorf(diag.CodeUsage, "The value given for variable %s is not an HCL constant.", argument.Name).
		Fixf(`Write it as for Terraform, such as '["a", "b"]' or '{team = "platform"}'.`)
}

// Declares reports whether the root module has a variable.
func (c *Config) Declares(variable string) bool {
	return c.root.blocks[blockKey{"variable", variable, ""}] != nil
}

// MayRepeat reports whether a report may hold the value that a --var gave.
func (c *Config) MayRepeat(argument Argument) bool {
	declared := c.root.blocks[blockKey{"variable", argument.Name, ""}]
	return declared != nil && !isSecret(declared) && c.Secrets.Hider()(argument.Value) == argument.Value
}
