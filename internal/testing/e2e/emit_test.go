package e2e

import (
	"slices"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfconfig"
)

func TestLongEmittedBlocksMoveForgetAndImport(t *testing.T) {
	t.Parallel()
	s := adoptedFixture(t)
	s.addOrphan()
	s.editState(func(st *state) {
		st.resource(etcdMain).Name = "old"
		st.resource(spec).Type = "aws_s3_bucket_object"
		st.Resources = slices.DeleteFunc(st.Resources, func(r stateResource) bool { return r.address() == keyPair })
	})
	before := s.read(stateFile)

	s.stops(2, diag.CodeOrphan, "emit", "blocks")
	s.stops(2, diag.CodeReplace, "emit", "blocks", "--forget", orphan, "--pin", "none")
	equal(t, "blocks exist after a refusal", s.exists(tfconfig.BlocksFile), false)

	contains(t, s.ok("emit", "blocks", "--forget", orphan).Summary, "also applies the updates")
	equal(t, "the state", s.read(stateFile), before)
	plan := s.plan()
	equal(t, "to import", plan.Import, 2)
	equal(t, "to add or destroy", plan.Add+plan.Remove, 0)
	equal(t, "the volume", plan.actions[etcdMain], "move")
	equal(t, "the key", plan.actions[keyPair], "import")
	equal(t, "the old object", plan.actions["aws_s3_bucket_object.cluster-completed-spec"], "remove")
	s.requireNoWrites()

	s.write(tfconfig.BlocksFile, "# mine\n")
	s.stops(2, diag.CodeForeignFile, "emit", "blocks", "--forget", orphan)
}
