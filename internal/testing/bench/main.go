// Command bench times kops-adopt beside plain Terraform on the emulator, and prints medians as Markdown tables.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kops-adopt/kops-adopt/internal/testing/lab"
)

type settings struct {
	runs, sample int
	planMB       int
	latency      time.Duration
	change       string
}

func main() {
	var clusters []lab.Cluster
	var s settings
	flag.Func("cluster", "a recorded cluster's `directory`; repeatable (default: the fixture at two sizes)", func(dir string) error {
		clusters = append(clusters, lab.Cluster{Recording: dir})
		return nil
	})
	flag.IntVar(&s.runs, "runs", 3, "runs of each command")
	flag.IntVar(&s.sample, "sample", 3, "resources to import one by one")
	flag.IntVar(&s.planMB, "plan-mb", 100, "the size of the largest plan for check --plan-json; 0 for none")
	flag.DurationVar(&s.latency, "latency", 0, "added to every AWS call")
	flag.StringVar(&s.change, "change", "", "a later output of the cluster, the `directory` that check gets as its change (default: another instance type)")
	var history historySettings
	flag.StringVar(&history.next, "diff", "", "time diff from the tf beside this `directory` of a recorded cluster to it")
	flag.StringVar(&history.large, "diff-large", "", "with -diff, time one edit of that cluster and of the larger one in this `directory`")
	flag.IntVar(&history.commits, "log", 0, "with -diff, time log on this many commits of that cluster")
	generate := flag.Bool("generate", false, "time generate beside the real kOps")
	flag.Parse()
	if s.runs < 1 || s.sample < 1 {
		log.Fatal("-runs and -sample must be at least 1")
	}
	if *generate {
		if err := measureGenerate(s); err != nil {
			log.Fatal(err)
		}
	}
	if history.next != "" {
		if err := measureHistory(history, s); err != nil {
			log.Fatal(err)
		}
	} else if clusters == nil && !*generate {
		clusters = []lab.Cluster{{Groups: 1}, {Groups: 111}}
	}

	for _, cluster := range clusters {
		results, err := measureCluster(cluster, s)
		if err != nil {
			log.Fatal(err)
		}
		name := "fixture"
		if cluster.Recording != "" {
			name = filepath.Base(cluster.Recording)
		}
		fmt.Printf("\n%s, %d resources; %v of latency; medians of %d runs\n\n", name, results.resources, s.latency, s.runs)
		results.print(s)
	}
}

func median(samples []sample, of func(sample) float64) float64 {
	var values []float64
	for _, s := range samples {
		values = append(values, of(s))
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (r results) print(s settings) {
	seconds := func(s sample) float64 { return s.took.Seconds() }
	plain := median(r.samples[plainPlan], seconds)
	fmt.Println("| Command | Seconds | × plain plan | AWS calls | Terraform processes | Own CPU seconds | Own peak MiB |\n|---|--:|--:|--:|--:|--:|--:|")
	for _, command := range slices.Sorted(maps.Keys(r.samples)) {
		samples, label, scale, own := r.samples[command], "`"+command+"`", 1.0, "| |"
		if command == importLoop {
			label, scale = fmt.Sprintf("%s loop (%d sampled, and scaled)", label, s.sample), float64(r.resources)
		} else if strings.HasPrefix(command, "kops-adopt") {
			own = fmt.Sprintf("%.1f | %.0f |", median(samples, func(s sample) float64 { return s.cpu.Seconds() }), median(samples, func(s sample) float64 { return s.peakMiB }))
		}
		took := scale * median(samples, seconds)
		fmt.Printf("| %s | %.1f | %.2f | %.0f | %.0f | %s\n", label, took, took/plain,
			scale*median(samples, func(s sample) float64 { return float64(s.calls) }), scale*median(samples, func(s sample) float64 { return float64(s.processes) }), own)
	}
	fmt.Printf("\nimport is %.0f times as fast as the loop.\n", float64(r.resources)*median(r.samples[importLoop], seconds)/median(r.samples[ourImport], seconds))

	if len(r.plans) > 0 {
		fmt.Println("\n| `check --plan-json`, MB | Seconds | Seconds per 100 MB | Peak memory over its size |\n|--:|--:|--:|--:|")
	}
	for _, plan := range r.plans {
		size, took := float64(plan.bytes), median(plan.samples, seconds)
		peak := median(plan.samples, func(s sample) float64 { return s.peakMiB * (1 << 20) })
		fmt.Printf("| %.0f | %.1f | %.1f | %.2f |\n", size/1e6, took, took/size*1e8, peak/size)
	}
}
