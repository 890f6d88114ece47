package config

import (
	"github.com/zclconf/go-cty/cty"
)

// docs/configurations.md states these.
const (
	maxFileSize    = 16 << 20
	maxModuleDepth = 32
	maxModules     = 10_000
	maxInstances   = 100_000
	maxChain       = 1_000    // of references that lead to references
	maxValueSize   = 32 << 20 // bytes, counting each element as 64
)

// tooLarge stops locals that double one another before they fill the memory.
func tooLarge(value cty.Value) bool {
	size := 0
	_ = cty.Walk(value, func(_ cty.Path, part cty.Value) (bool, error) {
		size += 64
		if part.Type() == cty.String && part.IsKnown() && !part.IsNull() {
			size += len(part.AsString())
		}
		return size <= maxValueSize, nil
	})
	return size > maxValueSize
}
