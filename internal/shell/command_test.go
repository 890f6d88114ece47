package shell

import (
	"os/exec"
	"testing"
)

func TestQuote(t *testing.T) {
	for _, word := range []string{"plain.word", "", `a.b["it's $(x) *"]`, "a;b", "a\nb"} {
		output, err := exec.Command("sh", "-c", "printf '[%s]' "+Quote(word)).Output()
		if err != nil || string(output) != "["+word+"]" {
			t.Errorf("%q reaches the command as %q, %v", word, output, err)
		}
	}
}

func TestArgumentsReachTheProgramAsTheyAre(t *testing.T) {
	command := Other("printf", "'[%s]'").Flag("--switch", "").DataFlag("--data", "a $(b)").Operand(`a.b["c"]`).
		With(Arg{Name: "name=", Data: "it's ", Variable: "SECRET"})
	run := exec.Command("sh", "-c", command.String())
	run.Env = []string{"SECRET=x y"}
	output, err := run.Output()
	if want := `[--switch][--data][a $(b)][a.b["c"]][name=it's x y]`; err != nil || string(output) != want {
		t.Errorf("%s gives %s, %v", command, output, err)
	}
}
