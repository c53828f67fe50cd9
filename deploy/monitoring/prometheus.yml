# For one server on this machine: ebb server --metrics-port 9121
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: ebb
    static_configs:
      - targets: ["127.0.0.1:9121"]
