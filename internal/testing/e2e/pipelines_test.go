package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const examples = "../../../docs/examples/"

func readExample[T any](t *testing.T, name string) (example T) {
	t.Helper()
	noError(t, yaml.Unmarshal(must(os.ReadFile(examples+name))(t), &example))
	return example
}

func TestGitLabJobs(t *testing.T) {
	t.Parallel()
	type job struct{ Script []string }
	jobs := readExample[struct {
		Variables            struct{ DIR string }
		Review, Apply, Drift job
	}](t, "gitlab-ci.yaml")
	s := adoptedVolumes(t)
	repo := s.fromAbove()
	repo.sh(0, "mkdir clusters && mv tf "+jobs.Variables.DIR)
	repo.setenv("DIR=" + jobs.Variables.DIR)
	s.dir = repo.path(jobs.Variables.DIR)
	run := func(status int, j job) { repo.sh(status, strings.Join(j.Script, "\n")) }

	s.write("own.tf", `resource "terraform_data" "own" {}`)
	run(2, jobs.Drift)
	run(0, jobs.Apply)
	equal(t, "in the state", len(s.state().ids()), 3)
	equal(t, "the saved plan's mode", must(os.Stat(repo.path("tfplan")))(t).Mode().Perm(), 0o600)

	s.remove("own.tf")
	run(2, jobs.Review)
	contains(t, repo.read("review.xml"), `<testcase name="destroy terraform_data.own"`)
	contains(t, repo.read("review.md"), `allow "destroy"`)
	run(2, jobs.Apply)
	equal(t, "the older plan is left", repo.exists("tfplan"), false)
	equal(t, "in the state", len(s.state().ids()), 3)
}

func TestAtlantisStep(t *testing.T) {
	t.Parallel()
	type step struct{ Run string }
	steps := readExample[struct {
		Workflows struct {
			Kops struct {
				Plan struct{ Steps []json.RawMessage }
			}
		}
	}](t, "atlantis.yaml").Workflows.Kops.Plan.Steps
	var gate step
	noError(t, yaml.Unmarshal(steps[len(steps)-1], &gate))

	s := adoptedVolumes(t)
	s.setenv("PLANFILE="+s.path("default.tfplan"), "SHOWFILE="+s.path("default.json"))
	for _, c := range []struct {
		size, verdict string
		status        int
	}{{"20", "Passed", 0}, {"30", "etcd-update", 1}} {
		s.set(etcdMain, "size", c.size)
		s.terraform("plan", "-out=default.tfplan")
		contains(t, s.sh(c.status, gate.Run).stdout, c.verdict)
		equal(t, "there is a plan to apply", s.exists("default.tfplan"), c.status == 0)
	}
}
