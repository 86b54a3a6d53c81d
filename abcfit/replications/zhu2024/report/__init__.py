"""The report of the replication of Zhu, Sundh, Spicer, Chater & Sanborn (2024)."""
