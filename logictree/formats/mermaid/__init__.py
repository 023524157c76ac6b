"""Models to and from Mermaid flowcharts."""
