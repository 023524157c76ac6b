"""Models as Mermaid flowcharts."""
