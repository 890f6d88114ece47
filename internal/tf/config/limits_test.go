package config_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/config"

	. "github.com/kops-adopt/kops-adopt/internal/testing/configtest"
)

// doubling nests loops, each of which has its variable twice in the next one's.
func doubling(first, twice string) string {
	const levels = 40
	expr := fmt.Sprintf("v%d", levels)
	for i := levels; i > 0; i-- {
		expr = fmt.Sprintf("[for v%d in [%s] : %s]", i, strings.ReplaceAll(twice, "V", fmt.Sprint("v", i-1)), expr)
	}
	return fmt.Sprintf("[for v0 in [%s] : %s]", first, expr)
}

func TestExpressionsThatWouldNeverEnd(t *testing.T) {
	const loops = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : 1]]]"
	const megabyte = `format("%1000000s", "a")`
	for name, expr := range map[string]string{
		"nested loops":                loops,
		"nested loops inside try":     "try(" + loops + ", 1)",
		"nested loops in a template":  `"%{for a in range(1000)}%{for b in range(1000)}%{for c in range(1000)}x%{endfor}%{endfor}%{endfor}"`,
		"nested loops as a key":       "{ (length(" + loops + ")) = 1 }",
		"errors in loops":             "[for a in range(1000) : [for b in range(1000) : a.b]]",
		"a vast number":               `"x${1e100000000}"`,
		"a vast number alone":         `"${1e100000000}"`,
		"a tiny number":               `"x${1e-100000000}"`,
		"a vast number from text":     `"x${tonumber("1e100000000")}"`,
		"a vast number by arithmetic": `"x${"1e100000000" * 1}"`,
		"a vast number in JSON":       `jsonencode(jsondecode("[1e100000000]"))`,
		"a vast argument":             `cidrsubnet("10.0.0.0/8", 8, "1e100000000")`,
		"a vast width":                `format("%9999999999s", "a")`,
		"a vast width inside try":     `try(format("%9999999999s", "a"), "a")`,
		"a vast precision":            `format("%.9999999999f", 1)`,
		"a width for each":            `formatlist("%1000000s", range(1000))`,
		"a repeated argument":         `format(join("", [for i in range(1000) : "%[1]s"]), ` + megabyte + `)`,
		"a long separator":            `join(` + megabyte + `, range(1000))`,
		"a long replacement":          `replace(` + megabyte + `, " ", ` + megabyte + `)`,
		"a long pattern replacement":  `replace(` + megabyte + `, "/ /", ` + megabyte + `)`,
		"a split into letters":        `split("", ` + megabyte + `)`,
		"a doubling string":           doubling(`"ab"`, `"${V}${V}"`),
		"a doubling list":             "jsonencode(" + doubling("1", "[V, V]") + ")",
		"a doubling number":           doubling("1e100", "V * V"),
	} {
		t.Run(name, func(t *testing.T) {
			files := Files{"a.tf": `resource "aws_vpc" "v" { tags = { Name = ` + expr + ` } }`}
			requireCountedLimit(t, config.Options{Dir: files.Write(t)})
		})
	}
}

// requireCountedLimit stops the clock, as the limit of time is the slow way out, and leaves the work running.
func requireCountedLimit(t *testing.T, options config.Options) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		if _, err := config.Load(t.Context(), options); !diag.HasCode(err, diag.CodeLimit) {
			t.Errorf("got %.200v", err)
		}
	})
}
func TestLimitsHoldWhereverAValueComesFrom(t *testing.T) {
	const uses = "\n" + `resource "aws_vpc" "v" { tags = { Name = var.v } }`
	doubled := doubling(`"ab"`, `"${V}${V}"`)
	inJSON, _ := json.Marshal("${" + doubled + "}")
	for name, c := range map[string]struct {
		files    Files
		variable string
	}{
		"a default":             {files: Files{"a.tf": `variable "v" { default = ` + doubled + ` }` + uses}},
		"an optional attribute": {files: Files{"a.tf": "variable \"v\" {\n default = {}\n type = object({ a = optional(any, " + doubled + ") })\n}" + uses}},
		"a conversion":          {files: Files{"a.tf": "variable \"v\" {\n default = \"1e100000000\"\n type = number\n}" + uses}},
		"a file of variables":   {files: Files{"a.tf": `variable "v" {}`, "terraform.tfvars": "v = " + doubled}},
		"a number in JSON":      {files: Files{"a.tf": `variable "v" {}`, "terraform.tfvars.json": `{"v": 1e100000000}`}},
		"a template in JSON":    {files: Files{"a.tf.json": `{"resource": {"aws_vpc": {"v": {"tags": {"Name": ` + string(inJSON) + `}}}}}`}},
		"--var":                 {files: Files{"a.tf": `variable "v" { type = any }`}, variable: doubled},
		"a list of 14 MB":       {files: Files{"a.tf": "locals { a = [" + strings.Repeat("1,", 7_000_000) + "] }"}},
		"many instances":        {files: Files{"a.tf": "resource \"aws_vpc\" \"v\" {\n count = 90000\n tags = { Name = join(\"\", [format(\"%9000000s\", count.index)]) }\n}"}},
	} {
		t.Run(name, func(t *testing.T) {
			options := config.Options{Dir: c.files.Write(t)}
			if c.variable != "" {
				options.Arguments = []config.Argument{{Name: "v", Value: c.variable}}
			}
			requireCountedLimit(t, options)
		})
	}
}

func TestLargeButPlausibleExpressionsAreEvaluated(t *testing.T) {
	loaded := Files{"a.tf": `
locals { groups = { for i in range(300) : "g${i}" => { for j in range(20) : "k${j}" => format("%05d", i * j) } } }
resource "aws_iam_role" "r" { name = join("", [for name in keys(local.groups) : local.groups[name].k1][*]) }`}.Load(t)
	if got := valueOf(loaded.Static(), "aws_iam_role.r", "name"); len(got) != 300*5+2 {
		t.Errorf("got %.200s", got)
	}
}

func TestInterruptEndsTheEvaluation(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	loaded, err := config.Load(ctx, config.Options{Dir: Files{"a.tf": `resource "a" "b" { name = lower("A") }`}.Write(t)})
	if interrupt(); err != nil || valueOf(loaded.Static(), "a.b", "name") != "error: context canceled" {
		t.Errorf("got %v", err)
	}
}
