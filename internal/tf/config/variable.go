package config

import (
	"cmp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// variable returns the value of a variable in one call of its module.
func (e *evaluator) variable(in *call, b *block) (cty.Value, error) {
	var value cty.Value
	var err error
	if in.parent == nil {
		value = e.config.variables[b.first]
	} else if expr := in.block.body.attribute(b.first); expr != nil {
		value, err = e.evaluate(expr, scope{in.parent, in.each})
	}
	if value == cty.NilVal || value.IsNull() && b.body.constant("nullable") == "false" {
		fallback := b.body.attribute("default")
		if fallback == nil && in.parent != nil {
			return cty.DynamicVal, diag.Errorf(diag.CodeBadConfig, "%s is not given its variable %s.", in.address, b.first).In(in.block.source).Fixf("Set it in the module block.")
		} else if fallback == nil {
			return cty.DynamicVal, diag.Errorf(diag.CodeBadConfig, "Variable %s has no value.", b.first).In(b.source).
				Fixf("Give it one with --var %s=VALUE, --var-file, a terraform.tfvars file or TF_VAR_%s.", b.first, b.first)
		}
		var diags hcl.Diagnostics
		if value, diags = e.config.budget.Evaluate(fallback, nil); diags.HasErrors() {
			return cty.DynamicVal, hclfile.Invalid(diags)
		}
	}
	value = e.config.asTypeOf(b, value)
	if isSecret(b) {
		value = value.Mark(attrs.Sensitive)
	}
	return value, cmp.Or(e.config.Err(), err)
}

// isSecret reports whether a variable or an output is one whose value Terraform does not show.
func isSecret(b *block) bool {
	return b.body.constant("sensitive") == "true" || b.body.constant("ephemeral") == "true"
}

// meterDefaults evaluates the defaults of a type's optional attributes, which reading the type does with no limit.
func (c *Config) meterDefaults(constraint hcl.Expression) {
	parts, _ := hcl.ExprList(constraint)
	members, _ := hcl.ExprMap(constraint)
	for _, member := range members {
		parts = append(parts, member.Value)
	}
	if call, diags := hcl.ExprCall(constraint); !diags.HasErrors() && len(call.Arguments) > 0 {
		parts = append(parts, call.Arguments[0])
		for _, fallback := range call.Arguments[1:] {
			c.budget.Constant(fallback)
		}
	}
	for _, part := range parts {
		c.meterDefaults(part)
	}
}

// asTypeOf gives a value a variable's type, and that type's defaults. A value that does not fit stays as it is.
func (c *Config) asTypeOf(variable *block, value cty.Value) cty.Value {
	constraint := variable.body.attribute("type")
	if constraint == nil {
		return value
	}
	c.meterDefaults(constraint)
	return c.budget.Convert(constraint.Range(), func() cty.Value {
		wanted, defaults, diags := typeexpr.TypeConstraintWithDefaults(constraint)
		switch {
		case diags.HasErrors():
			return value
		case defaults != nil:
			return convertOr(defaults.Apply(value), wanted)
		default:
			return convertOr(value, wanted)
		}
	})
}

// RequireVariables refuses a value that does not fit the type of its root variable, as Terraform will.
func (c *Config) RequireVariables() error {
	for _, variable := range c.root.ofKind("variable") {
		value, isGiven := c.variables[variable.first]
		constraint := variable.body.attribute("type")
		if !isGiven || constraint == nil {
			continue
		}
		converted := c.asTypeOf(variable, value)
		if err := c.Err(); err != nil {
			return err
		}
		wanted, _, diags := typeexpr.TypeConstraintWithDefaults(constraint)
		if diags.HasErrors() {
			continue // Terraform knows more ways to write a type
		}
		if _, err := convert.Convert(converted, wanted); err != nil {
			return diag.Errorf(diag.CodeBadConfig, "The value given for variable %s is not of its type: %s.",
				variable.first, hclfile.WithoutValues(err.Error())).
				In(variable.source).
				Fixf("Correct it where it is set: in --var, a file of variables or TF_VAR_%s.", variable.first)
		}
	}
	return nil
}
