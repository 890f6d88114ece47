package config_test

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

func TestVariablesMustFitTheirTypes(t *testing.T) {
	for _, c := range []struct {
		constraint, value string
		fits              bool
	}{
		{"number", `"12"`, true},
		{"number", `null`, true},
		{"object({ a = optional(number, 1) })", `{}`, true},
		{"list", `["a"]`, true},
		{"number", `"SECRET"`, false},
		{"map(string)", `["SECRET"]`, false},
		{"map(number)", `{ SECRET = "x" }`, false},
		{"object({ a = number })", `{}`, false},
	} {
		files := Files{"a.tf": `variable "v" { type = ` + c.constraint + ` }`, "terraform.tfvars": "v = " + c.value}
		err := files.Load(t).RequireVariables()
		if diag.HasCode(err, diag.CodeBadConfig) == c.fits || err != nil && strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s as %s: got %v", c.value, c.constraint, err)
		}
	}
}

func TestErrorOfAnExpressionRepeatsNoValue(t *testing.T) {
	loaded := Files{"a.tf": `resource "a" "b" { x = tonumber(file("script")) }`, "script": "PW=SECRET"}.Load(t)
	_, err := loaded.Static().Value(Address("a.b"), "x")
	finding := diag.AsFinding(err, "")
	if !strings.Contains(finding.Message, "cannot convert (not shown) to number") || finding.Line != 1 {
		t.Errorf("got %+v", finding)
	}
}
