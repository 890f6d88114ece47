package allow

import (
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/addrs"
)

func TestCovers(t *testing.T) {
	address, _ := addrs.Parse(`module.m.a_b.c["x.y"]`)
	for text, want := range map[string]bool{
		`destroy:module.m.a_b.c["x.y"]`: true, "destroy:*": true, "orphan:module.m.*": true, `destroy:*.c["*"]`: true,
		`destroy:module.m.a_b.c["*.y"]`: false, "destroy:module.m.a_b.c": false, "replace:*": false, "destroy:a_b.*": false,
	} {
		rule, err := Parse(text)
		if got := rule.Covers(diag.CodeDestroy, "", Place{Address: address}); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}
