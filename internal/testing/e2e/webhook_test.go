package e2e

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	tfjson "github.com/hashicorp/terraform-json"
)

// issue writes NAME.crt and NAME.key: a self-signed certificate for loopback, which is its own CA.
func (s *site) issue(name string) tls.Certificate {
	s.t.Helper()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(s.t)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = name
	certificate := must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))(s.t)
	s.write(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
	s.write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: must(x509.MarshalECPrivateKey(key))(s.t)})))
	return must(tls.LoadX509KeyPair(s.path(name+".crt"), s.path(name+".key")))(s.t)
}

// clientTrusting presents the certificate even if the server did not ask for one of its issuer.
func clientTrusting(server tls.Certificate, own tls.Certificate) *http.Client {
	roots := x509.NewCertPool()
	roots.AddCert(server.Leaf)
	present := func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own, nil }
	return &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots, GetClientCertificate: present}, DisableKeepAlives: true, ExpectContinueTimeout: time.Minute,
	}}
}

func TestWebhook(t *testing.T) {
	t.Parallel()
	plans, s := plansOf(t, "tofu"), offline(t)
	serverCertificate := s.issue("server")
	controller, anonymous := clientTrusting(serverCertificate, s.issue("controller")), clientTrusting(serverCertificate, tls.Certificate{})

	server := s.command(binary, "webhook", "--listen=127.0.0.1:0", "--tls-cert=server.crt", "--tls-key=server.key", "--client-ca=controller.crt", "--max-body-mib=1")
	log := bufio.NewReader(must(server.StderrPipe())(t))
	noError(t, server.Start())
	defer func() { _ = server.Process.Kill() }()
	var listening struct{ Address string }
	noError(t, json.Unmarshal(must(log.ReadBytes('\n'))(t), &listening))
	url := "https://" + listening.Address

	post := func(client *http.Client, body io.Reader) string {
		request := must(http.NewRequest(http.MethodPost, url+"/terraform/admission", body))(t)
		request.Header.Set("Expect", "100-continue")
		response, err := client.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		return fmt.Sprint(response.StatusCode, " ", string(must(io.ReadAll(response.Body))(t)))
	}
	// The controller re-encodes a plan through terraform-json.
	planOnly := func(text string) string {
		var plan tfjson.Plan
		noError(t, json.Unmarshal([]byte(text), &plan))
		return string(must(json.Marshal(plan))(t))
	}
	specAndPlan := func(text string) string {
		return `{"kind": "Terraform", "spec": {}, "status": {"tfplan": ` + planOnly(text) + `}}`
	}

	const passed, refused = `200 {"passed":true`, `200 {"passed":false`
	for _, payload := range []func(string) string{planOnly, specAndPlan} {
		contains(t, post(controller, strings.NewReader(payload(plans.safe))), passed)
		contains(t, post(controller, strings.NewReader(payload(plans.fatal))), refused, "etcd-destroy "+etcdMain, "vol-")
	}
	for body, reason := range map[string]string{
		`{"spec": {}, "status": {}}`: "payloadType", `{"spec": {}}`: "payloadType", `{"status": {"tfplan": null}}`: "bad-plan", `{}`: "bad-plan", ``: "empty",
		plans.safe + strings.Repeat(" ", 1<<20+1-len(plans.safe)): "limit",
	} {
		contains(t, post(controller, strings.NewReader(body)), refused, reason)
	}
	contains(t, post(anonymous, strings.NewReader(plans.safe)), `401 {"passed":false`)
	equal(t, "a stranger's plan is judged", strings.Contains(post(clientTrusting(serverCertificate, s.issue("stranger")), strings.NewReader(plans.safe)), "passed"), false)
	health, err := anonymous.Get(url + "/healthz")
	noError(t, err)
	noError(t, health.Body.Close())
	equal(t, "health", health.StatusCode, http.StatusOK)

	// A request that has begun when the signal comes is still answered.
	body, sender := io.Pipe()
	answer := make(chan string)
	go func() { answer <- post(controller, body) }()
	must(io.WriteString(sender, plans.safe[:10]))(t)
	noError(t, server.Process.Signal(syscall.SIGTERM))
	var logged string
	for !strings.Contains(logged, "shutting down") {
		logged += must(log.ReadString('\n'))(t)
	}
	must(io.WriteString(sender, plans.safe[10:]))(t)
	noError(t, sender.Close())
	contains(t, <-answer, passed)
	logged += string(must(io.ReadAll(log))(t))
	noError(t, server.Wait())

	for _, value := range []string{"SECRET", "vol-", "t3.large", "demo.example.com"} {
		equal(t, "the log holds "+value, strings.Contains(logged, value), false)
	}
}

func TestWebhookKeepsWhatPipesHeld(t *testing.T) {
	t.Parallel()
	s := fixture(t)
	controller := clientTrusting(s.issue("server"), s.issue("controller"))
	s.write("policy.hcl", "allow \"destroy\" {\n addresses = [\"aws_sqs_queue.a\"]\n reason = \"meant\"\n}")
	server := s.command("bash", "-c", `exec "$0" webhook --listen=127.0.0.1:0 --policy <(cat policy.hcl) \
		--tls-cert server.crt --tls-key <(cat server.key) --client-ca controller.crt`, binary)
	log := bufio.NewReader(must(server.StderrPipe())(t))
	noError(t, server.Start())
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	var listening struct{ Address string }
	noError(t, json.Unmarshal(must(log.ReadBytes('\n'))(t), &listening))

	const plan = `{"format_version": "1.2", "planned_values": {},
		"resource_changes": [{"address": "aws_sqs_queue.a", "change": {"actions": ["delete"], "before": {}}}]}`
	for range 2 {
		response, err := controller.Post("https://"+listening.Address, "application/json", strings.NewReader(plan))
		noError(t, err)
		contains(t, string(must(io.ReadAll(response.Body))(t)), `"passed":true`)
		noError(t, response.Body.Close())
	}
}
