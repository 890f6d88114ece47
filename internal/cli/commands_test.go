package cli

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

func TestAdvisedCommandsGetTheUsersFlags(t *testing.T) {
	for _, c := range []struct {
		given   string
		advised shell.Command
		want    string
	}{
		{"plan --dir a|b --pin all -v --format json", shell.Ours("import"), "kops-adopt import --dir 'a|b' --pin all"},
		{"import -y --pin all --dry-run", shell.Ours("import"), "kops-adopt import --yes --pin all"},
		{"import --yes --pin all --allow destroy:a.b", shell.Ours("check"), "kops-adopt check --allow destroy:a.b"},
		{"check --strict --allow destroy:a.b", shell.Ours("check").Flag("--allow", "destroy:a.b"), "kops-adopt check --strict --allow destroy:a.b"},
		{"import --bind a.b=1 --bind a.c=2", shell.Ours("import").Flag("--bind", "a.b=3"), "kops-adopt import --bind a.c=2 --bind a.b=3"},
		{"plan --out m --pin all --dir d", shell.Ours("import").Flag("--mapping", "m"), "kops-adopt import --dir d --mapping m"},
		{"import --yes --mapping m", shell.Ours("import").Flag("--forget", "a.b"), "kops-adopt import --forget a.b"},
		{"check --var plain=1 --var a-key=2", shell.Ours("pins drop").Operand("x"), `kops-adopt pins drop --var plain=1 --var a-key="${TF_VAR_a_key:?}" x`},
		{"check --backend-config key=k", shell.Ours("import"), "kops-adopt import --backend-config key=k"},
		{"check --backend-config key=k --backend-config token=t", shell.Ours("import"), "kops-adopt import"},
		{"check --dir d --var plain=1", shell.Terraform("apply"), "tofu -chdir=d apply -var plain=1"},
		{"check --dir d --var plain=1", shell.Terraform("state rm").Operand("a.b"), "tofu -chdir=d state rm a.b"},
	} {
		root := Command()
		command, args, _ := root.Find(strings.Fields(c.given))
		result := report.New("")
		result.Next, result.PlainVariables = diag.Advise("Do, as `kops-adopt plan` would:", c.advised), []string{"plain"}
		invocation{root: root, given: givenFlags(command, args), terraform: "tofu", result: result}.completeReport()
		if want := "Do, as `kops-adopt plan` would:\n  " + c.want; result.Next.String() != want {
			t.Errorf("%s: got %q, want %q", c.given, result.Next, want)
		}
	}
}
