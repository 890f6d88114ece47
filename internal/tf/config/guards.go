package config

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
	"github.com/kops-adopt/kops-adopt/internal/tf/hclfile"
)

// growth bounds the size of a function's result, for those whose result can be far larger than their arguments.
var growth = map[string]func(args []cty.Value) int{
	"format":     formatSize,
	"formatlist": func(args []cty.Value) int { return longestList(args) * formatSize(args) },
	"join":       func(args []cty.Value) int { return len(textOf(args[0])) * len(args) * longestList(args) },
	"replace":    replaceSize,
	"split":      func(args []cty.Value) int { return hclfile.SizeOfList(strings.Count(textOf(args[1]), textOf(args[0]))) },
	"regexall": func(args []cty.Value) int {
		return hclfile.SizeOfList(len(textOf(args[1])) * (1 + strings.Count(textOf(args[0]), "(")))
	},
	"jsondecode": func(args []cty.Value) int {
		text := textOf(args[0])
		return hclfile.SizeOfList(strings.Count(text, ",") + strings.Count(text, "[") + strings.Count(text, "{"))
	},
}

// guarded makes a function refuse arguments that are past a limit, or whose result could be, before it starts.
func guarded(name string, f function.Function) function.Function {
	if name == "try" || name == "can" {
		return f // their arguments are expressions, which are metered
	}
	return function.New(&function.Spec{
		Params:   f.Params(),
		VarParam: f.VarParam(),
		Type: func(args []cty.Value) (cty.Type, error) {
			_, err := hclfile.Size(args...)
			if sizeOfResult := growth[name]; err == nil && sizeOfResult != nil {
				err = hclfile.RequireSize(sizeOfResult(args))
			}
			if err != nil {
				return cty.NilType, err
			}
			return f.ReturnTypeForValues(args)
		},
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f.Call(args) },
	})
}

func textOf(value cty.Value) string {
	text, _ := attrs.AsText(value)
	return text
}

func longestList(args []cty.Value) int {
	longest := 1
	for _, arg := range args {
		if arg, _ = arg.Unmark(); attrs.IsList(arg) {
			longest = max(longest, arg.LengthInt())
		}
	}
	return longest
}

// formatVerb matches a verb of format(): its width, its precision, and whether it names an argument.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(\[\d+\])?`)

// formatSize counts what a format adds to its arguments: padding, and each that it may repeat.
func formatSize(args []cty.Value) int {
	const absurd = 1 << 31 // large enough to be refused, and small enough to be multiplied
	format := textOf(args[0])
	argumentsSize, _ := hclfile.Size(args[1:]...)
	size := len(format)
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		for _, digits := range verb[1:3] {
			padding, _ := strconv.ParseFloat(cmp.Or(digits, "0"), 64)
			size += int(min(padding, absurd))
		}
		if verb[3] != "" {
			size += argumentsSize
		}
		size = min(size, absurd)
	}
	return size
}

func replaceSize(args []cty.Value) int {
	text, search, replacement := textOf(args[0]), textOf(args[1]), textOf(args[2])
	if isPattern(search) {
		// It may match everywhere, and each $1 may repeat the match.
		return (len(text) + 1) * (len(replacement) + 1)
	}
	return strings.Count(text, search) * len(replacement)
}
