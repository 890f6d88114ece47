package webhook

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
)

const etcdTags = `{"id": "vol-1", "tags": {"k8s.io/etcd/main": "a/a"}}`

func planOf(changes ...string) string {
	return `{"format_version": "1.2", "planned_values": {}, "resource_changes": [` + strings.Join(changes, ",") + "]}"
}

func deletion(address, before string) string {
	return fmt.Sprintf(`{"address": %q, "change": {"actions": ["delete"], "before": %s}}`, address, before)
}

var verifiedClient = &tls.ConnectionState{VerifiedChains: [][]*x509.Certificate{{}}}

func post(t *testing.T, options Options, client *tls.ConnectionState, body string) (status int, reply Reply, logged string) {
	t.Helper()
	var log strings.Builder
	options.Log, options.MaxBody = slog.New(slog.NewJSONHandler(&log, nil)), 4096
	if options.Standing == nil {
		options.Standing = func() (allow.Policy, error) { return allow.Policy{}, nil }
	}
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(body))
	request.TLS = client
	response := httptest.NewRecorder()
	NewHandler(options).ServeHTTP(response, request)
	if err := json.Unmarshal(response.Body.Bytes(), &reply); err != nil {
		t.Fatal(err)
	}
	return response.Code, reply, log.String()
}

func TestReplies(t *testing.T) {
	volume := planOf(deletion("aws_ebs_volume.v", etcdTags))
	for body, want := range map[string]string{
		planOf(): "true []",
		volume:   "false [etcd-destroy]",
		`{"spec": {}, "status": {"tfplan": ` + volume + `}}`: "false [etcd-destroy]",
		`{"spec": {}}`:                       "false [bad-plan]",
		volume[:40]:                          "false [bad-plan]",
		planOf() + strings.Repeat(" ", 4096): "false [limit]",
	} {
		status, reply, logged := post(t, Options{}, verifiedClient, body)
		if got := fmt.Sprint(reply.Passed, " ", reply.Codes); got != want || status != http.StatusOK || strings.Contains(logged, "vol-1") {
			t.Errorf("%.60s: got %d, %s, want %s; logged %s", body, status, got, want, logged)
		}
	}
}

func TestClientNeedsACertificate(t *testing.T) {
	for _, client := range []*tls.ConnectionState{nil, {}} {
		if status, reply, _ := post(t, Options{}, client, planOf()); status != http.StatusUnauthorized || reply.Passed {
			t.Errorf("got %d, %+v", status, reply)
		}
	}
}

func TestPolicyCounts(t *testing.T) {
	allowance, _ := allow.Parse("destroy:a.b")
	options := Options{Policy: gate.Policy{Allow: allow.Rules{allowance}}}
	if _, reply, _ := post(t, options, verifiedClient, planOf(deletion("a.b", "{}"))); !reply.Passed {
		t.Errorf("got %+v", reply)
	}
}

func TestLongRefusalStartsWithEtcd(t *testing.T) {
	var changes []string
	for i := range 2 * mostReasons {
		changes = append(changes, deletion(fmt.Sprint("a.b", i), "{}"))
	}
	_, reply, _ := post(t, Options{}, verifiedClient, planOf(append(changes, deletion("aws_ebs_volume.v", etcdTags))...))
	if !strings.HasPrefix(reply.Message, "etcd v: DESTROYED") || !strings.Contains(reply.Message, ". etcd-destroy aws_ebs_volume.v") || !strings.HasSuffix(reply.Message, "And 11 more.") {
		t.Error(reply.Message)
	}
}

func TestServerNeedsItsFilesBeforeItServes(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := Serve(t.Context(), listener, Options{Certificate: "missing.crt"}); err == nil || !strings.Contains(err.Error(), "missing.crt") {
		t.Errorf("got %v", err)
	}
}

func TestReplyHoldsNoSecret(t *testing.T) {
	const plan = `{"format_version": "1.2", "variables": {"s": {"value": "hunter2"}},
		"configuration": {"root_module": {"variables": {"s": {"sensitive": true}}}},
		"resource_changes": [{"address": "aws_ebs_volume.v", "change": {"actions": ["update"],
			"before": {"tags": {"k8s.io/etcd/main": "a/a"}}, "after": {"tags": {"k8s.io/etcd/main": "hunter2"}}}}]}`
	_, reply, _ := post(t, Options{}, verifiedClient, plan)
	if text := fmt.Sprint(reply); strings.Contains(text, "hunter2") || !strings.Contains(text, "(sensitive)") {
		t.Error(text)
	}
}
