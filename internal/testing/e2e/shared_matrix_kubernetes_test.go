//go:build shared && matrix

package e2e

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/kops-adopt/kops-adopt/internal/match"
)

func freePort(t *testing.T) int {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

func (s *site) background(program string, args ...string) {
	s.t.Helper()
	command := s.command(filepath.Join(tools(s.t, "kubernetes"), "bin", program), args...)
	noError(s.t, command.Start())
	s.t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
}

// startAPIServer writes ../kubeconfig, and returns a function that calls the server.
func (s *site) startAPIServer() func(method, path, body string) string {
	s.t.Helper()
	etcd, peer, port := fmt.Sprint("http://127.0.0.1:", freePort(s.t)), fmt.Sprint("http://127.0.0.1:", freePort(s.t)), freePort(s.t)
	client := clientTrusting(s.issue("../api"), tls.Certificate{})
	s.write("../tokens", "token,admin,admin,system:masters\n")
	s.background("etcd", "--data-dir=../etcd", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	s.background("kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", fmt.Sprint("--secure-port=", port),
		"--endpoint-reconciler-type=none", "--tls-cert-file=../api.crt", "--tls-private-key-file=../api.key", "--token-auth-file=../tokens",
		"--service-account-issuer=test", "--service-account-key-file=../api.key", "--service-account-signing-key-file=../api.key", "--service-cluster-ip-range=10.0.0.0/24")
	server := fmt.Sprint("https://127.0.0.1:", port)
	s.write("../kubeconfig", `{"apiVersion": "v1", "kind": "Config", "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
		"clusters": [{"name": "c", "cluster": {"server": "`+server+`", "certificate-authority": "api.crt"}}], "users": [{"name": "u", "user": {"token": "token"}}]}`)

	call := func(method, path, body string) string {
		request := must(http.NewRequest(method, server+path, strings.NewReader(body)))(s.t)
		request.Header = http.Header{"Authorization": {"Bearer token"}, "Content-Type": {"application/yaml"}}
		response, err := client.Do(request)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close()
		return response.Status + string(must(io.ReadAll(response.Body))(s.t))
	}
	eventually(s.t, "the API server took a namespace", func() bool {
		return strings.HasPrefix(call(http.MethodPost, "/api/v1/namespaces", "metadata: {name: flux-system}"), "201")
	})
	return call
}

// It follows the hand-over that docs/pipelines.md describes.
func TestMatrixKubernetesBackend(t *testing.T) {
	t.Parallel()
	s := recorded(t, "minimal-1.36", "tf")
	call := s.startAPIServer()
	page := string(must(os.ReadFile("../../../docs/pipelines.md"))(t))
	_, backend, _ := strings.Cut(page, "```hcl\n")
	backend, _, _ = strings.Cut(backend, "```")
	s.write("backend_override.tf", strings.Replace(backend, "~/.kube/config", "../kubeconfig", 1))
	s.program = "tofu"

	o := s.ok("import", "--yes", "--terraform", "tofu", "--expect", "backend=kubernetes")
	equal(t, "the state's place", o.Target.State, "secret flux-system/tfstate-default-prod")
	contains(t, call(http.MethodGet, "/api/v1/namespaces/flux-system/secrets/tfstate-default-prod", ""), "200 OK")
	equal(t, "a local state exists", s.exists(stateFile), false)
	s.requireAdopted()

	const core, rbac = "/api/v1/namespaces/flux-system/", "/apis/rbac.authorization.k8s.io/v1/namespaces/flux-system/"
	paths := map[string]string{
		"Deployment": "/apis/apps/v1/namespaces/flux-system/deployments", "Service": core + "services", "ConfigMap": core + "configmaps",
		"ServiceAccount": core + "serviceaccounts", "Role": rbac + "roles", "RoleBinding": rbac + "rolebindings",
	}
	for _, name := range []string{"flux-webhook.yaml", "argo-accounts.yaml"} {
		for manifest := range strings.SplitSeq(string(must(os.ReadFile(examples+name))(t)), "---\n") {
			var object struct {
				Kind string
				Data map[string]string
			}
			noError(t, yaml.Unmarshal([]byte(manifest), &object))
			contains(t, call(http.MethodPost, paths[object.Kind]+"?dryRun=All&fieldValidation=Strict", manifest), "201 Created")
			if object.Kind == "ConfigMap" {
				s.write("../policy.hcl", object.Data["policy.hcl"])
			}
		}
	}
	equal(t, "in_state", s.ok("plan", "--terraform", "tofu", "--policy", "../policy.hcl").count(match.StatusInState), 88)
}
