package webhook

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/files"
	"github.com/kops-adopt/kops-adopt/internal/gate"
	"github.com/kops-adopt/kops-adopt/internal/gate/allow"
	"github.com/kops-adopt/kops-adopt/internal/parallel"
)

const (
	headerTimeout  = 10 * time.Second
	requestTimeout = time.Minute
	shutdownGrace  = 25 * time.Second // under a pod's default of 30 s
	largestPEM     = 16 << 20
)

// Options configure the server.
type Options struct {
	Certificate, Key string // PEM files
	ClientCA         string // a PEM file of those who may sign a client's certificate
	MaxBody          int64
	Policy           gate.Policy
	// Standing reads the policy file, anew for each plan: it may have been edited, and its rules expire.
	Standing func() (allow.Policy, error)
	Log      *slog.Logger
}

// loadTLS reads the files. Each handshake calls it, so that renewed certificates take effect without a restart.
func (o Options) loadTLS(inputs *files.Inputs) (*tls.Config, error) {
	chain, chainErr := inputs.Read(o.Certificate, largestPEM)
	key, keyErr := inputs.Read(o.Key, largestPEM)
	certificate, err := tls.X509KeyPair(chain, key)
	if err = cmp.Or(chainErr, keyErr, err); err != nil {
		return nil, fmt.Errorf("reading the server's certificate and key: %w", err)
	}
	pem, err := inputs.Read(o.ClientCA, largestPEM)
	if err != nil {
		return nil, fmt.Errorf("reading the clients' CA: %w", err)
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", o.ClientCA)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{certificate}, ClientCAs: authorities, ClientAuth: tls.VerifyClientCertIfGiven}, nil
}

// Serve answers on listener until ctx ends, and then finishes the requests that have begun.
func Serve(ctx context.Context, listener net.Listener, options Options) error {
	inputs, err := files.ReadStreams(ctx, []string{options.Certificate, options.Key, options.ClientCA}, "")
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	loadTLS := func(*tls.ClientHelloInfo) (*tls.Config, error) { return options.loadTLS(&inputs) }
	if _, err := loadTLS(nil); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{
		Handler:           NewHandler(options),
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout, IdleTimeout: requestTimeout,
		ErrorLog: slog.NewLogLogger(options.Log.Handler(), slog.LevelWarn),
	}
	encrypted := tls.NewListener(listener, &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: loadTLS})
	serving := parallel.Start(func() (struct{}, error) { return struct{}{}, server.Serve(encrypted) })
	options.Log.Info("listening", "address", listener.Addr().String())
	if _, err := serving.WaitOrAbandon(ctx); ctx.Err() == nil {
		return err
	}

	options.Log.Info("shutting down")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	return server.Shutdown(grace)
}
