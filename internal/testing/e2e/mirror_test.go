package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/shell"
	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

// mirror is a provider mirror in which each provider of a set of tools is a script that starts the real one. Terraform
// takes a checksum of a provider whenever it installs or runs it, and the real one is over a gigabyte.
func mirror(t *testing.T, toolSet string) string {
	t.Helper()
	return once(t, "the mirror of "+toolSet, func() string {
		installed, dir := filepath.Join(tools(t, toolSet), "plugins"), filepath.Join(suiteDir, "mirror-of-"+toolSet)
		for _, provider := range must(filepath.Glob(filepath.Join(installed, "*/*/*/*/*/terraform-provider-*")))(t) {
			script := filepath.Join(dir, must(filepath.Rel(installed, provider))(t))
			noError(t, os.MkdirAll(filepath.Dir(script), 0o755))
			noError(t, os.WriteFile(script, fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", shell.Quote(provider)), 0o755))
		}
		noError(t, os.WriteFile(dir+".tfrc", []byte(installFrom(dir)), 0o644))
		return dir
	})
}

// installFrom returns the settings that make Terraform take its providers from a mirror, and from nowhere else.
func installFrom(mirror string) string {
	return fmt.Sprintf("provider_installation {\n  filesystem_mirror { path = %q }\n}\n", mirror)
}

// environ leads to a lab and a set of tools.
func environ(t *testing.T, l *lab.Lab, toolSet string) []string {
	t.Helper()
	return append(l.Environ(tools(t, toolSet)), "TF_CLI_CONFIG_FILE="+mirror(t, toolSet)+".tfrc")
}
