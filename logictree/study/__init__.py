"""Measuring trees and the learner: errors, curves, tuning, samples and worked steps."""
