package cli

import (
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/report"
)

func TestAdvisedCommandsGetTheUsersFlags(t *testing.T) {
	for _, c := range []struct{ given, advised, want string }{
		{"plan --dir a|b --pin all -v --format json", "kops-adopt import", "kops-adopt import --dir 'a|b' --pin all"},
		{"import -y --pin all --dry-run", "kops-adopt import", "kops-adopt import --yes --pin all"},
		{"import --yes --pin all --allow destroy:a.b", "kops-adopt check", "kops-adopt check --allow destroy:a.b"},
		{"check --strict --allow destroy:a.b", "kops-adopt check --allow destroy:a.b", "kops-adopt check --strict --allow destroy:a.b"},
		{"import --bind a.b=1 --bind a.c=2", "kops-adopt import --bind a.b=3", "kops-adopt import --bind a.c=2 --bind a.b=3"},
		{"plan --out m --pin all --dir d", "kops-adopt import --mapping m", "kops-adopt import --dir d --mapping m"},
		{"import --yes --mapping m", "kops-adopt import --forget a.b", "kops-adopt import --forget a.b"},
		{"check --var plain=1 --var a-key=2", "kops-adopt pins drop x", `kops-adopt pins drop --var plain=1 --var a-key="${TF_VAR_a_key:?}" x`},
		{"check --backend-config key=k", "kops-adopt import", "kops-adopt import --backend-config key=k"},
		{"check --backend-config key=k --backend-config token=t", "kops-adopt import", "kops-adopt import"},
		{"check --dir d --var plain=1", "terraform apply", "tofu -chdir=d apply -var plain=1"},
		{"check --dir d --var plain=1", "terraform state rm a.b", "tofu -chdir=d state rm a.b"},
	} {
		root := Command()
		command, args, _ := root.Find(strings.Fields(c.given))
		result := report.New("")
		result.Next, result.PlainVariables = "Do:\n  "+c.advised+"\nor `"+c.advised+"`.", []string{"plain"}
		invocation{root: root, given: givenFlags(command, args), terraform: "tofu", result: result}.completeReport()
		if want := "Do:\n  " + c.want + "\nor `" + c.want + "`."; result.Next != want {
			t.Errorf("%s: got %q, want %q", c.given, result.Next, want)
		}
	}
}
