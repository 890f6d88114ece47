package port

import "context"

// Kops is the user's own kops. No method writes to AWS, or reads a kubeconfig.
type Kops interface {
	// Fetch returns the spec of a cluster as the real state store has it.
	Fetch(ctx context.Context, cluster string) ([]byte, error)
	// Reread returns what kOps keeps of a spec.
	Reread(context.Context, Store) ([]byte, error)
	// Render returns the Terraform files for a spec, by their paths. It takes the keys from the real store.
	Render(context.Context, Store) (map[string][]byte, error)
	// Version is empty if kOps does not tell it.
	Version(context.Context) string
}

// Store is a spec as a state store has it.
type Store struct {
	Cluster string
	Objects map[string]string // by their keys below the cluster's folder
}

// Checkout is a directory in which files are replaced together.
type Checkout interface {
	Files
	// Swap writes all the files or none. One with nil content is deleted.
	Swap(files map[string][]byte) error
}
