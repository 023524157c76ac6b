"""Why a row gets its outcome."""
