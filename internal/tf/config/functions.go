package config

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"math/big"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/apparentlymart/go-cidr/cidr"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/attrs"
)

// newFunctions returns those that kOps writes, and those with which people build names and tags.
// Each gives Terraform's answer or an error; one that might give another answer is left out.
func (c *Config) newFunctions() map[string]function.Function {
	all := map[string]function.Function{
		"file":       onceForEach(c.fileText),
		"filebase64": onceForEach(c.fileBase64),
		"pathexpand": stringFunc(c.expandHome),
		"cidrsubnet": cidrsubnetFunc,
		"length":     lengthFunc,
		"replace":    replaceFunc,
		"coalesce":   coalesceFunc,
		"sensitive":  sensitiveFunc,

		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),

		"can": tryfunc.CanFunc, "try": tryfunc.TryFunc,
		"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "join": stdlib.JoinFunc,
		"lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc, "split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc,
		"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "trimspace": stdlib.TrimSpaceFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "jsonencode": stdlib.JSONEncodeFunc, "jsondecode": stdlib.JSONDecodeFunc,
		"compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
		"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "values": stdlib.ValuesFunc,
		"lookup": stdlib.LookupFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
		"zipmap": stdlib.ZipmapFunc, "setunion": stdlib.SetUnionFunc, "min": stdlib.MinFunc, "max": stdlib.MaxFunc,
	}
	for name, f := range all {
		all[name] = guarded(name, f)
	}
	return all
}

// onceForEach is for a function that reads a file, which several evaluators ask for.
func onceForEach(read func(name string) (string, error)) function.Function {
	var known sync.Map // an evaluation that was abandoned at a limit may still be running
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if value, isKnown := known.Load(args[0].AsString()); isKnown {
				return value.(cty.Value), nil
			}
			text, err := read(args[0].AsString())
			value := cty.StringVal(text)
			if err == nil {
				known.Store(args[0].AsString(), value)
			}
			return value, err
		},
	})
}

func stringFunc(apply func(string) (string, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.String}},
		Type:   function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			result, err := apply(args[0].AsString())
			return cty.StringVal(result), err
		},
	})
}

func (c *Config) fileBytes(name string) ([]byte, error) {
	name, err := c.expandHome(name)
	if err != nil {
		return nil, err
	}
	name = c.abs(name)
	isHidden := c.options.WithoutData && filepath.Base(filepath.Dir(name)) == "data"
	if _, err := c.disk.Stat(name); errors.Is(err, fs.ErrNotExist) || isHidden {
		return nil, diag.Errorf(diag.CodeMissingFile, "The configuration reads %s, which does not exist.", c.rel(name)).
			Fixf("Keep kOps's data/ directory beside kubernetes.tf, and commit it; `kops-adopt generate` writes both again.")
	}
	return c.readFile(name)
}

func (c *Config) fileText(name string) (string, error) {
	content, err := c.fileBytes(name)
	if err == nil && !utf8.Valid(content) {
		err = errors.New("the file is not UTF-8")
	}
	return string(content), err
}

func (c *Config) fileBase64(name string) (string, error) {
	content, err := c.fileBytes(name)
	return base64.StdEncoding.EncodeToString(content), err
}

// expandHome leaves the name as it is where there is no home, and fails where that is out of bounds.
func (c *Config) expandHome(name string) (string, error) {
	rest, found := strings.CutPrefix(name, "~/")
	if !found {
		return name, nil
	}
	switch home, err := c.disk.Home(); {
	case err == nil:
		return filepath.Join(home, rest), nil
	case errors.Is(err, ErrOutside):
		return name, err
	default:
		return name, nil
	}
}

var cidrsubnetFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.String}, {Type: cty.Number}, {Type: cty.Number}},
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		var bits uint8
		var number big.Int
		_, network, err := net.ParseCIDR(args[0].AsString())
		if err = errors.Join(err, gocty.FromCtyValue(args[1], &bits), gocty.FromCtyValue(args[2], &number)); err != nil {
			return cty.NilVal, err
		}
		subnet, err := cidr.SubnetBig(network, int(bits), &number)
		if err != nil {
			return cty.NilVal, err
		}
		return cty.StringVal(subnet.String()), nil
	},
})

var lengthFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.DynamicPseudoType}},
	Type:   function.StaticReturnType(cty.Number),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		switch value := args[0]; {
		case value.Type() == cty.String:
			return stdlib.Strlen(value)
		case value.Type().IsObjectType():
			return cty.NumberIntVal(int64(value.LengthInt())), nil
		default:
			return stdlib.Length(value)
		}
	},
})

// replaceFunc takes a search string between slashes as a regular expression.
var replaceFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.String}, {Type: cty.String}, {Type: cty.String}},
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if search := args[1].AsString(); isPattern(search) {
			return stdlib.RegexReplace(args[0], cty.StringVal(search[1:len(search)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	},
})

// coalesceFunc passes over empty strings too, unlike the library's.
var coalesceFunc = function.New(&function.Spec{
	VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
	Type:     function.StaticReturnType(cty.DynamicPseudoType),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		for _, arg := range args {
			if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
				return arg, nil
			}
		}
		return cty.NilVal, errors.New("all arguments are null or empty")
	},
})

func isPattern(search string) bool {
	return len(search) > 1 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/")
}

var sensitiveFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowMarked: true, AllowDynamicType: true}},
	Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
	Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return args[0].Mark(attrs.Sensitive), nil },
})
