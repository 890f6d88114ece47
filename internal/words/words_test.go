package words

import (
	"os/exec"
	"testing"
)

func TestShellQuote(t *testing.T) {
	for _, word := range []string{"plain.word", "", `a.b["it's $(x) *"]`, "a;b", "a\nb"} {
		output, err := exec.Command("sh", "-c", "printf '[%s]' "+ShellQuote(word)).Output()
		if err != nil || string(output) != "["+word+"]" {
			t.Errorf("%q reaches the command as %q, %v", word, output, err)
		}
	}
}
