// Package oracle tests the gate on plans that are made in memory from two sets of files: the project's own fixture,
// and with the build tag shared, what real kOps has written.
package oracle
