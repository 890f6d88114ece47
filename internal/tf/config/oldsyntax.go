package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/kops-adopt/kops-adopt/internal/aws/catalog"
)

// For Terraform 0.11, kOps wrote blocks as assignments: `tag = {` for `tag {`.
var (
	assignedAtTop = regexp.MustCompile(`(?m)^(locals|terraform)\s*=\s*\{`)
	nestedBlocks  = strings.Fields(`lifecycle tag listener health_check alias access_logs root_block_device
		ebs_block_device ephemeral_block_device block_device_mappings network_interfaces launch_template mixed_instances_policy`)
)

// isOldSyntax also looks at what could be parsed of an invalid file, such as one with `tag = {` twice in a block.
func (f *file) isOldSyntax(isInvalid bool) bool {
	native, isNative := f.Body.(*hclsyntax.Body)
	if !isNative || strings.HasSuffix(f.name, ".tfvars") {
		return false
	}
	return native.Attributes["locals"] != nil || native.Attributes["terraform"] != nil ||
		slices.ContainsFunc(native.Blocks, assignsNestedBlock) ||
		isInvalid && assignedAtTop.Match(f.content)
}

func assignsNestedBlock(block *hclsyntax.Block) bool {
	if block.Type != "resource" || len(block.Labels) == 0 || catalog.Lookup(block.Labels[0]) == nil || block.Body == nil {
		return false
	}
	return slices.ContainsFunc(nestedBlocks, func(name string) bool {
		attribute := block.Body.Attributes[name]
		if attribute == nil {
			return false
		}
		_, isObject := attribute.Expr.(*hclsyntax.ObjectConsExpr)
		return isObject
	})
}
