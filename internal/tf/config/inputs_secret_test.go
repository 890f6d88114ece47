package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/tf/config"
)

func TestSecretGivenWithNoNameIsNotRepeated(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.tf"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := config.Load(t.Context(), config.Options{Dir: dir, Arguments: []config.Argument{{Name: "c2VjcmV0MQ", Value: "="}}})
	if err == nil || strings.Contains(err.Error(), "c2VjcmV0MQ") {
		t.Errorf("got %v", err)
	}
}
