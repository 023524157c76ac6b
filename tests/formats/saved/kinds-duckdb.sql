CASE
  /* Cells that the model does not accept */
  WHEN LOWER(TRIM("band"::TEXT)) COLLATE "C" NOT IN ('low', 'mid', 'high') THEN NULL
  WHEN CAST("opens" AS TIME) < TIME '06:00' OR CAST("opens" AS TIME) >= TIME '24:00' THEN NULL
  /* The decision */
  WHEN LOWER(TRIM("band"::TEXT)) COLLATE "C" IN ('mid', 'high') AND (CAST("opens" AS TIME) < TIME '09:30' OR "opens" IS NULL) THEN 'large'
  WHEN CAST("opens" AS TIME) >= TIME '17:45:31' THEN 'small'
  ELSE 'none'
END
