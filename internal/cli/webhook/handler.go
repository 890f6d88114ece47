// Package webhook serves the verdict of check as tofu-controller's post-planning hook.
package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/kops/etcd"
	"github.com/kops-adopt/kops-adopt/internal/review"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

const (
	mostReasons = 10 // the message ends up in a Kubernetes condition
	concurrent  = 4  // plans in memory at once
)

// Reply is what the hook's testExpression and errorMessageTemplate read.
type Reply struct {
	Passed  bool        `json:"passed"`
	Message string      `json:"message"`
	Codes   []diag.Code `json:"codes"`
}

type handler struct {
	Options
	slots chan struct{}
}

// NewHandler answers plans and the health probe. It leaves TLS to its server.
func NewHandler(options Options) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.Handle("POST /", &handler{options, make(chan struct{}, concurrent)})
	return mux
}

// ServeHTTP refuses with status 200, since the controller throws away the body of any other.
func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, reply := http.StatusOK, Reply{}
	// The handshake lets a client without a certificate through, for the health probe's sake.
	if r.TLS == nil || len(r.TLS.VerifiedChains) == 0 {
		status, reply = http.StatusUnauthorized, refusal(diag.Errorf(diag.CodeCredentials, "A client certificate is required."))
	} else {
		select {
		case h.slots <- struct{}{}:
			defer func() { <-h.slots }()
			reply = h.judge(http.MaxBytesReader(w, r.Body, h.MaxBody))
		case <-r.Context().Done():
			status, reply = http.StatusServiceUnavailable, refusal(diag.Errorf(diag.CodeInterrupted, "The request ended before its turn."))
		}
	}

	// Codes only: a message may quote the plan.
	h.Log.LogAttrs(r.Context(), slog.LevelInfo, "verdict", slog.Bool("passed", reply.Passed), slog.Any("codes", reply.Codes), slog.String("client", r.RemoteAddr))
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // if it is lost, the controller stops the run
}

func (h *handler) judge(body io.Reader) Reply {
	payload, err := io.ReadAll(body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal(diag.Errorf(diag.CodeLimit, "The request is larger than the limit of %d bytes; raise --max-body-mib.", h.MaxBody))
	} else if err != nil {
		return refusal(diag.Errorf(diag.CodeBadPlan, "The request was cut off."))
	}
	plan, err := planIn(payload)
	if err != nil {
		return refusal(diag.AsFinding(err, diag.CodeBadPlan))
	}

	policy := h.Policy
	if policy.Standing, err = h.Standing(); err != nil {
		return refusal(diag.AsFinding(err, diag.CodeBadPolicy))
	}

	assessment := gate.Assess(gate.Change{Plan: plan}, gate.Evidence{}, policy)
	reviewed := review.Of(assessment)
	assessment.Secrets.HideIn(&assessment.Findings, &reviewed)
	reply := refusal(assessment.Findings.Errors()...)
	if assessment.Passed() {
		reply = Reply{true, assessment.Conclusion(0), codesOf(assessment.Findings)}
	}
	if reviewed != nil {
		reply.Message = inBrief(reviewed) + reply.Message
	}
	return reply
}

// inBrief puts a review into sentences.
func inBrief(reviewed *review.Review) string {
	var brief strings.Builder
	for _, section := range reviewed.Sections(false) {
		if reviewed.Cluster != "" {
			brief.WriteString(strings.Join(section.Title, " ") + ". ")
		}
		for i, row := range section.Rows {
			if i == mostReasons {
				fmt.Fprintf(&brief, "And %d more. ", len(section.Rows)-i)
				break
			}
			fmt.Fprintf(&brief, "%s: %s. ", strings.TrimSpace(string(row.Topic)+" "+row.Subject), row.Text())
		}
	}
	if len(reviewed.Steps) > 0 {
		brief.WriteString("It takes several steps, which kops-adopt check lists. ")
	}
	for _, command := range reviewed.RollingUpdate {
		fmt.Fprintf(&brief, "After the apply: %s. ", command)
	}
	return brief.String()
}

// planIn takes a PlanOnly payload, which is the plan, or a SpecAndPlan one, which has it at status.tfplan.
func planIn(payload []byte) (*tfplan.Plan, error) {
	var object struct {
		Spec   json.RawMessage `json:"spec"`
		Status *struct {
			Plan json.RawMessage `json:"tfplan"`
		} `json:"status"`
	}
	if json.Unmarshal(payload, &object) != nil || object.Spec == nil && object.Status == nil {
		return tfplan.Parse(payload)
	}
	if object.Status == nil || len(object.Status.Plan) == 0 {
		return nil, diag.Errorf(diag.CodeBadPlan, "The payload holds no plan. Set the webhook's payloadType to SpecAndPlan or PlanOnly.")
	}
	return tfplan.Parse(object.Status.Plan)
}

func refusal(findings ...*diag.Finding) Reply {
	var ofEtcd, others []string
	for _, f := range findings {
		reason := strings.TrimSpace(string(f.Code)+" "+f.Address.String()) + ": " + f.Message
		if etcd.Concerns(f) {
			ofEtcd = append(ofEtcd, reason)
		} else {
			others = append(others, reason)
		}
	}
	reasons := append(ofEtcd, others...)
	if len(reasons) > mostReasons {
		reasons = append(reasons[:mostReasons], fmt.Sprintf("And %d more.", len(reasons)-mostReasons))
	}
	return Reply{false, strings.Join(reasons, " "), codesOf(findings)}
}

func codesOf(findings diag.Findings) []diag.Code {
	codes := []diag.Code{}
	for _, finding := range findings {
		codes = append(codes, finding.Code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}
