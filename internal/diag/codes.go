package diag

// Code names a kind of finding. Scripts depend on codes: add to them, and never rename one.
type Code string

// What check makes of a plan.
const (
	CodeEtcdDestroy    Code = "etcd-destroy"
	CodeEtcdReplace    Code = "etcd-replace"
	CodeEtcdForget     Code = "etcd-forget"
	CodeEtcdRetag      Code = "etcd-retag"
	CodeEtcdShrink     Code = "etcd-shrink"
	CodeEtcdUpdate     Code = "etcd-update"
	CodeEtcdCreate     Code = "etcd-create"
	CodeDuplicate      Code = "duplicate"
	CodeDestroy        Code = "destroy"
	CodeReplace        Code = "replace"
	CodeAction         Code = "action"
	CodeStateOnly      Code = "state-only"
	CodeOutvoted       Code = "outvoted"
	CodeChange         Code = "change"
	CodeStalePin       Code = "stale-pin"
	CodeTraffic        Code = "traffic"
	CodePlanIncomplete Code = "plan-incomplete"
	CodeUnknownAction  Code = "unknown-action"
	CodeUnusedAllow    Code = "unused-allow"
	CodePolicyEdited   Code = "policy-edited"
	CodeLegacyState    Code = "legacy-state"
	CodeOutage         Code = "outage"
	CodeVersionSkew    Code = "version-skew"
	CodeUnreviewed     Code = "unreviewed"
	CodeAtRisk         Code = "at-risk"
	CodeStaleOutput    Code = "stale-output"
	CodeNotApplied     Code = "not-applied"
	CodeScaleDown      Code = "scale-down"
	CodeExposure       Code = "exposure"
	CodeDrift          Code = "drift"
	CodeRollingUpdate  Code = "rolling-update"
	CodePendingRoll    Code = "pending-roll"
	CodeMigrationDue   Code = "migration-due"
)

// What matching finds.
const (
	CodeAbsent            Code = "absent"
	CodeEtcdAbsent        Code = "etcd-absent"
	CodeEtcdRival         Code = "etcd-rival"
	CodeNothingMatches    Code = "nothing-matches"
	CodeAmbiguous         Code = "ambiguous"
	CodeBadBind           Code = "bad-bind"
	CodeConflict          Code = "conflict"
	CodeOrphan            Code = "orphan"
	CodeUnusedForget      Code = "unused-forget"
	CodeUnsupported       Code = "unsupported"
	CodeLeftOutIncomplete Code = "left-out-incomplete"
	CodeWrongState        Code = "wrong-state"
	CodeSharedRule        Code = "shared-rule"
	CodeUnmanaged         Code = "unmanaged"
	CodeKopsVersion       Code = "kops-version"
	CodeIdentityDiffers   Code = "identity-differs"
)

// Why import does not write.
const (
	CodeUnguarded        Code = "unguarded"
	CodeNotPinned        Code = "not-pinned"
	CodeNoPin            Code = "no-pin"
	CodeKeyDiffers       Code = "key-differs"
	CodeUnpaired         Code = "unpaired"
	CodeUnexpectedTarget Code = "unexpected-target"
	CodeMappingOutdated  Code = "mapping-outdated"
	CodeStateChanged     Code = "state-changed"
	CodeConfigChanged    Code = "config-changed"
	CodeUnsafeBackend    Code = "unsafe-backend"
	CodeNoLock           Code = "no-lock"
	CodeDeclined         Code = "declined"
	CodeAlteredData      Code = "altered-data"
	CodeForeignFile      Code = "foreign-file"
)

// Why a command could not run.
const (
	CodeUsage            Code = "usage"
	CodeUnknown          Code = "unknown"
	CodeCredentials      Code = "credentials"
	CodeBadConfig        Code = "bad-config"
	CodeOldSyntax        Code = "old-syntax"
	CodeOtherCloud       Code = "other-cloud"
	CodeNoCluster        Code = "no-cluster"
	CodeMissingFile      Code = "missing-file"
	CodeProviderVersion  Code = "provider-version"
	CodeLimit            Code = "limit"
	CodeBadPlan          Code = "bad-plan"
	CodeBadPolicy        Code = "bad-policy"
	CodeBadMapping       Code = "bad-mapping"
	CodeNoTerraform      Code = "no-terraform"
	CodeTerraform        Code = "terraform"
	CodeTerragrunt       Code = "terragrunt"
	CodeGit              Code = "git"
	CodeKops             Code = "kops"
	CodeBadSpec          Code = "bad-spec"
	CodeMissingKey       Code = "missing-key"
	CodeHandEdit         Code = "hand-edit"
	CodeOtherKops        Code = "other-kops"
	CodeUndecided        Code = "undecided"
	CodeNotPromoted      Code = "not-promoted"
	CodeSlowImport       Code = "slow-import"
	CodeIgnoredArguments Code = "ignored-arguments"
	CodeStateLocked      Code = "state-locked"
	CodeInterrupted      Code = "interrupted"
	CodeSystem           Code = "system"
)

// Result is the outcome of a command.
type Result string

// The results.
const (
	ResultOK      Result = "ok"
	ResultError   Result = "error"   // the command could not run
	ResultRefused Result = "refused" // it ran, and the answer is no
)

// ExitStatus is the process's exit status for r.
func (r Result) ExitStatus() int {
	switch r {
	case ResultOK:
		return 0
	case ResultRefused:
		return 2
	default:
		return 1
	}
}

// CodeInfo documents a code.
type CodeInfo struct {
	Code    Code
	Result  Result // of a command that has such a finding as an error
	Meaning string
}

// Codes lists every code.
var Codes = []CodeInfo{
	{CodeEtcdDestroy, ResultRefused, "The plan deletes an etcd volume."},
	{CodeEtcdReplace, ResultRefused, "The plan replaces an etcd volume."},
	{CodeEtcdForget, ResultRefused, "An etcd volume would leave the state."},
	{CodeEtcdRetag, ResultRefused, "The plan changes a tag that etcd finds its disk by."},
	{CodeEtcdShrink, ResultRefused, "The plan makes an etcd volume smaller, which no cloud can do."},
	{CodeEtcdUpdate, ResultRefused, "The plan modifies an etcd volume in another way."},
	{CodeEtcdCreate, ResultRefused, "The plan creates a blank etcd volume."},
	{CodeDuplicate, ResultRefused, "The plan creates something that already exists in AWS."},
	{CodeDestroy, ResultRefused, "The plan deletes a resource."},
	{CodeReplace, ResultRefused, "The plan replaces a resource."},
	{CodeAction, ResultRefused, "The plan invokes an action of a provider."},
	{CodeStateOnly, ResultRefused, "The plan changes an output, or moves or imports a resource, and --strict is set."},
	{CodeChange, ResultRefused, "The plan changes a resource, and --strict is set."},
	{CodeStalePin, ResultRefused, "A pin hides a change, or its resource is gone."},
	{CodeOutvoted, ResultRefused, "An override file that Terraform reads after ours undoes a pin or a guard."},
	{CodeTraffic, ResultRefused, "An update moves network traffic."},
	{CodeOutage, ResultRefused, "The plan breaks something that the cluster needs: etcd's quorum or data, a node's boot, the API, a worker, the pods' network, or an apply that can finish."},
	{CodeVersionSkew, ResultRefused, "The plan brings versions together that do not work together. A warning where it only raises the workers with the control plane."},
	{CodeUnreviewed, ResultRefused, "A difference touches the cluster, and is neither read by a need nor known to be routine."},
	{CodeAtRisk, ResultRefused, "Something that the cluster needs is broken already, or etcd loses a member and keeps its quorum."},
	{CodeStaleOutput, ResultRefused, "The output is not that of the spec beside it. It is an error where `generate` has left a record."},
	{CodeNotApplied, ResultRefused, "An add-on's manifest changes and its hash in the channel does not, so kOps will not apply it."},
	{CodeScaleDown, ResultRefused, "The plan lowers a group's max_size below its desired capacity."},
	{CodeExposure, ResultRefused, "The plan opens a port, the API or the state store to the world, makes IMDSv2 optional, or grants a role every action."},
	{CodeDrift, ResultRefused, "The plan undoes something that was done outside Terraform."},
	{CodeRollingUpdate, ResultRefused, "An instance group gets a new launch template version, so kOps will replace its nodes."},
	{CodePendingRoll, ResultRefused, "An instance group has instances of another launch template version than its own, so a rolling update is due."},
	{CodeMigrationDue, ResultRefused, "The adopted cluster has a classic load balancer for its API, or uses gossip. kOps 1.37 refuses both."},
	{CodePlanIncomplete, ResultRefused, "The plan errored, covers only part of the configuration, or cannot be split into the stages of --stage."},
	{CodeUnknownAction, ResultRefused, "The plan holds an action or a part that this version cannot judge."},
	{CodeUnusedAllow, ResultRefused, "An --allow matched nothing or names a code that cannot be allowed, or a rule of the policy has expired."},
	{CodePolicyEdited, ResultRefused, "The change that diff judges also edits the policy by which it is judged."},
	{CodeLegacyState, ResultRefused, "The state predates Terraform 0.13, and only import converts it."},
	{CodeAbsent, ResultRefused, "A declared resource is not in AWS, so Terraform would create it."},
	{CodeEtcdAbsent, ResultRefused, "A declared etcd volume is not in AWS."},
	{CodeEtcdRival, ResultRefused, "An etcd volume is bound to no address. It is an error if etcd runs on it in place of the bound one."},
	{CodeNothingMatches, ResultRefused, "Nothing of the configuration is in this account and region."},
	{CodeAmbiguous, ResultRefused, "Several objects fit one address."},
	{CodeBadBind, ResultRefused, "A --bind names an object that does not fit its address."},
	{CodeConflict, ResultRefused, "The state or the configuration contradicts the match."},
	{CodeOrphan, ResultRefused, "The state holds something that the configuration does not declare."},
	{CodeUnusedForget, ResultRefused, "A --forget matched no orphan."},
	{CodeUnsupported, ResultRefused, "A resource is left to Terraform, which would create it."},
	{CodeLeftOutIncomplete, ResultRefused, "A listing that only feeds the left-out list gave no answer."},
	{CodeWrongState, ResultRefused, "The state is another cluster's."},
	{CodeSharedRule, ResultRefused, "Two addresses declare one security group rule, so removing either revokes it for both."},
	{CodeUnmanaged, ResultRefused, "AWS holds something of this cluster that Terraform does not know."},
	{CodeKopsVersion, ResultRefused, "Another kOps version last wrote to the state store than the one that the configuration or Terraform has."},
	{CodeIdentityDiffers, ResultRefused, "The provider blocks act as different AWS identities."},
	{CodeUnguarded, ResultRefused, "An etcd volume has no prevent_destroy."},
	{CodeNotPinned, ResultRefused, "Changes remain that --pin all does not pin."},
	{CodeNoPin, ResultRefused, "A pattern given to `pins drop` names no pin that may be dropped."},
	{CodeKeyDiffers, ResultRefused, "The live key pair holds another key than the configuration."},
	{CodeUnpaired, ResultRefused, "Terraform's plan does not bind an address to the matched object."},
	{CodeUnexpectedTarget, ResultRefused, "The target is not the one that --expect or the provider block names."},
	{CodeMappingOutdated, ResultRefused, "Something moved since the mapping was saved."},
	{CodeStateChanged, ResultRefused, "Somebody else wrote the state meanwhile."},
	{CodeConfigChanged, ResultRefused, "The configuration was edited meanwhile."},
	{CodeUnsafeBackend, ResultRefused, "The state cannot be handled safely where and how it is kept."},
	{CodeNoLock, ResultRefused, "The backend is set up without a lock."},
	{CodeDeclined, ResultRefused, "The question was not answered with yes."},
	{CodeAlteredData, ResultRefused, "A checkout, a merge or an editor has damaged a file under data/."},
	{CodeForeignFile, ResultRefused, "A file that would be rewritten holds somebody's own work."},
	{CodeUsage, ResultError, "The command line is wrong."},
	{CodeUnknown, ResultError, "A look-up gave no answer."},
	{CodeCredentials, ResultError, "AWS credentials are missing, expired or rejected."},
	{CodeBadConfig, ResultError, "The configuration cannot be read."},
	{CodeOldSyntax, ResultError, "The configuration is written for Terraform 0.11."},
	{CodeOtherCloud, ResultError, "kOps wrote the configuration for another cloud."},
	{CodeNoCluster, ResultError, "The directory declares no kOps cluster."},
	{CodeMissingFile, ResultError, "A file under data/ is missing, or Git holds a pointer or a cipher in its place."},
	{CodeProviderVersion, ResultError, "The AWS provider does not accept what this kOps version wrote."},
	{CodeLimit, ResultError, "An input is past a limit."},
	{CodeBadPlan, ResultError, "The input is not the JSON of a plan."},
	{CodeBadPolicy, ResultError, "The policy file cannot be read."},
	{CodeBadMapping, ResultError, "The input is not a saved mapping."},
	{CodeNoTerraform, ResultError, "No usable Terraform or OpenTofu was found."},
	{CodeTerraform, ResultError, "Terraform reported an error."},
	{CodeTerragrunt, ResultError, "Terragrunt is missing, reported an error, used mock outputs, or would not read what kops-adopt writes."},
	{CodeKops, ResultError, "kOps is missing, or could not render the spec."},
	{CodeBadSpec, ResultError, "The cluster's spec cannot be read, or has a field that kOps would drop."},
	{CodeMissingKey, ResultError, "The spec needs a key pair or a secret that the state store lacks."},
	{CodeOtherKops, ResultRefused, "The kOps on this machine is not the version that wrote the files."},
	{CodeHandEdit, ResultRefused, "To generate would overwrite an edit of the output that Git does not have."},
	{CodeUndecided, ResultRefused, "A change cannot be promoted until you take it or leave it."},
	{CodeNotPromoted, ResultRefused, "The source has a change that is in no spec: another kOps, or Terraform that is written by hand."},
	{CodeGit, ResultError, "Git is missing or reported an error, or the clone lacks a revision or its files."},
	{CodeSlowImport, ResultError, "One plan could not import everything, so each resource took a run of Terraform."},
	{CodeIgnoredArguments, ResultError, "A flag in TF_CLI_ARGS or in a Terragrunt unit is not passed on, or a hook is not run."},
	{CodeStateLocked, ResultError, "Somebody holds the state lock."},
	{CodeInterrupted, ResultError, "A signal stopped the command."},
	{CodeSystem, ResultError, "A file, a socket or kops-adopt itself broke."},
}

// Info returns the documentation of c.
func (c Code) Info() (CodeInfo, bool) {
	for _, info := range Codes {
		if info.Code == c {
			return info, true
		}
	}
	return CodeInfo{}, false
}

// Result is that of a command which has an error with this code.
func (c Code) Result() Result {
	if info, known := c.Info(); known {
		return info.Result
	}
	return ResultError
}
