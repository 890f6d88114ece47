package config

// The limits, which docs/configurations.md states.
const (
	MaxFileSize    = 16 << 20
	maxTokens      = 4_000_000 // in all files
	maxModuleDepth = 32
	maxModules     = 10_000
	maxInstances   = 100_000
	maxChain       = 1_000 // of references that lead to references
)
