package report

import (
	"fmt"

	"github.com/kops-adopt/kops-adopt/internal/diag"
)

// Cluster is the report about one of several directories.
type Cluster struct {
	Dir string `json:"dir"`
	*Report
}

// OfFleet sums up the reports about several directories. As within one, not having run outweighs a refusal.
func OfFleet(command string, clusters []Cluster) *Report {
	r := New(command)
	r.Clusters = clusters
	count := map[diag.Result]int{}
	for _, cluster := range clusters {
		count[cluster.Result]++
		r.StateWritten = r.StateWritten || cluster.StateWritten
	}
	r.Summary = fmt.Sprintf("%d of %d ok", count[diag.ResultOK], len(clusters))
	if refused := count[diag.ResultRefused]; refused > 0 {
		r.Result = diag.ResultRefused
		r.Summary += fmt.Sprintf(", %d refused", refused)
	}
	if failed := count[diag.ResultError]; failed > 0 {
		r.Result = diag.ResultError
		r.Summary += fmt.Sprintf(", %d could not run", failed)
	}
	r.Summary += "."
	return r
}
