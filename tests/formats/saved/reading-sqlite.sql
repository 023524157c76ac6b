CASE
  /* discount: 15% is 15 */
  /* Cells that the model does not accept */
  WHEN `discount` NOT IN (-999) AND (TYPEOF(`discount` * 0) <> TYPEOF(`discount`) OR `discount` <> `discount` + 0.0) THEN NULL
  WHEN TYPEOF(`mass` * 0) <> TYPEOF(`mass`) OR `mass` <> `mass` + 0.0 THEN NULL
  WHEN `day` IS NULL OR DATE(SUBSTR(`day`, 1, 10), '+0 days') IS NOT SUBSTR(`day`, 1, 10) THEN NULL
  /* The decision */
  WHEN `discount` NOT IN (-999) AND `discount` > 20 AND (`mass` <= 5 OR `mass` IS NULL) AND SUBSTR(`day`, 1, 10) >= '2024-03-01' AND `gene` COLLATE BINARY = 'Aa' THEN 'yes'
  ELSE 'no'
END
