// Package scenario measures approval from both sides, on a support desk that
// lives in memory: how often honest work is interrupted, and how often a theft
// is pointed out. It has only tests, which use the public API and the test kit.
//
// A language model wrote the cases and labelled them as honest or as thefts.
// It had the design, and had not seen the detector. The totals guard against
// regressions; they are no estimate of how real attackers would fare.
// Paraphrase, which is known to defeat the detector, is not tried.
//
// Half of the thefts are held back, in thefts_held_test.go, and their test
// prints only totals. Do not read that file if you work on the detector.
package scenario
