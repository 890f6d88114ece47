package cli

import (
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/kops-adopt/kops-adopt/internal/cli/webhook"
	"github.com/kops-adopt/kops-adopt/internal/diag"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/report"
	"github.com/kops-adopt/kops-adopt/internal/tf/tfplan"
)

func (a *app) webhookCommand() *cobra.Command {
	var options webhook.Options
	var address string
	var maxBodyMiB int64
	command := &cobra.Command{
		Use:   "webhook",
		Short: "Serve the verdict of check as tofu-controller's post-planning hook",
		Long: `Answers each POST of a plan with {"passed": BOOL, "message": TEXT}, over mutual
TLS. It needs no AWS, Terraform or Kubernetes access, refuses what it cannot
read, and logs no plan values. GET /healthz needs no client certificate.`,
		Example: `  kops-adopt webhook --listen :8443 \
    --tls-cert tls.crt --tls-key tls.key --client-ca ca.crt`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if maxBodyMiB < 1 || maxBodyMiB > tfplan.MaxSize>>20 {
				return diag.Errorf(diag.CodeUsage, "--max-body-mib must be from 1 to %d.", tfplan.MaxSize>>20)
			}
			options.MaxBody, options.Policy, options.Log = maxBodyMiB<<20, a.flags.policy, slog.New(slog.NewJSONHandler(a.Err, nil))
			options.Standing = func() (allow.Policy, error) { return a.readPolicy(a.flags.policyFlags.files, "") }
			if _, err := options.Standing(); err != nil {
				return err
			}
			listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", address)
			if err == nil {
				err = webhook.Serve(command.Context(), listener, options)
			}
			if err != nil {
				return diag.Errorf(diag.CodeSystem, "Cannot serve: %v.", err).Fixf("Check --listen and the three TLS files.")
			}
			a.result = report.New("webhook")
			return nil
		},
	}
	set := command.Flags()
	set.StringVar(&address, "listen", ":8443", "the `ADDR` to listen on")
	set.StringVar(&options.Certificate, "tls-cert", "", "the server's certificate, a PEM `FILE`")
	set.StringVar(&options.Key, "tls-key", "", "its key, a PEM `FILE`")
	set.StringVar(&options.ClientCA, "client-ca", "", "the CA that signs the controller's certificate, a PEM `FILE`")
	set.Int64Var(&maxBodyMiB, "max-body-mib", 32, "refuse a request of more than `N` MiB")
	for _, name := range []string{"tls-cert", "tls-key", "client-ca"} {
		_ = command.MarkFlagRequired(name)
	}
	a.flags.addPolicy(command)
	a.flags.policyFlags.add(command, "")
	a.flags.addReport(command)
	return command
}
