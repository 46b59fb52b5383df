// Package bench holds the benchmarks of docs/performance.md, which time the built program beside its peers. `make bench` runs them.
package bench
