package kopsrun

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/shell"
)

// log is what matters of all that kOps prints.
type log struct {
	failedTask, cause string
	last              []string // from the line with which it gives up
}

var failure = regexp.MustCompile(`error running task "([^"]+)" \([^)]*\): (.*)`)

func (l *log) add(line string) {
	const mostLines = 20
	if found := failure.FindStringSubmatch(line); found != nil {
		l.failedTask, l.cause = found[1], found[2]
	} else if line = strings.TrimSpace(line); strings.HasPrefix(line, "Error: ") || len(l.last) > 0 && len(l.last) < mostLines && line != "" {
		l.last = append(l.last, strings.TrimPrefix(line, "Error: "))
	}
}

var (
	noCredentials = regexp.MustCompile(`(?i)get (identity|credentials)|refresh cached credentials|NoCredentialProviders|ExpiredToken|InvalidClientTokenId|InvalidAccessKeyId`)
	missingSecret = regexp.MustCompile(`could not find \w+ secret`)
	denial        = regexp.MustCompile(`AccessDenied|UnauthorizedOperation|StatusCode: 403`)
)

func (l *log) explain(exit error, args []string) error {
	kind, name, _ := strings.Cut(l.failedTask, "/")
	if strings.Contains(l.cause, "ExistsAndValidates") {
		return missingKey(kind, name, args[slices.Index(args, "--name")+1], strings.Contains(l.cause, "not found"))
	}

	said := strings.Join(l.last, "\n")
	switch {
	case l.failedTask != "":
		said = l.failedTask + ": " + l.cause
	case said == "":
		said = exit.Error()
	}
	finding := diag.Errorf(diag.CodeKops, "kOps stopped: %s", said)
	switch {
	case noCredentials.MatchString(said):
		return finding.Fixf("kOps has no AWS credentials that work. Log in to the cluster's account.")
	case denial.MatchString(said):
		return finding.Fixf("Use a role that may generate, as docs/iam.md gives it. The gate's role cannot read the keys.")
	case missingSecret.MatchString(said):
		finding.Code = diag.CodeMissingKey
		return finding.Fixf("generate never writes to the state store. Store it with `kops create secret`, and generate again.")
	case strings.Contains(said, "no space left"):
		return finding.Fixf("%s", diag.MakeRoom)
	case !slices.Contains(args, "--state"):
		return finding.Fixf("Check the cluster's name, and that KOPS_STATE_STORE names its store.")
	default:
		return finding.Fixf("Mend what it reports in the spec, and generate again.")
	}
}

func missingKey(kind, name, cluster string, isAbsent bool) error {
	if kind == "Keypair" && isAbsent {
		return diag.Errorf(diag.CodeMissingKey, "The spec needs the key pair %s, which the state store lacks. generate never writes there.", name).
			Fixf("Make it, and generate again. An unused key pair does no harm:").
			Run(shell.Other("kops", "create keypair").Operand(name).Flag("--primary", "").DataFlag("--name", cluster))
	}
	return diag.Errorf(diag.CodeMissingKey, "kOps would have to write the %s %s to the state store, and generate never writes there.", strings.ToLower(kind), name).
		Fixf("Have kOps write it from the spec that the store has now, and generate again:").
		Run(shell.Other("kops", "update").Operand("cluster").DataFlag("--name", cluster).Flag("--target", "terraform").Flag("--out", "/tmp/kops-output"))
}
