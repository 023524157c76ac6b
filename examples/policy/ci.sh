#!/bin/sh
# Fails if the rules are unsound, break a claim, or decide an approved case differently.
set -e
cd "$(dirname "$0")"

logictree check credit.rules
logictree verify credit.rules --claims credit.claims
logictree test credit.rules credit.cases.csv
